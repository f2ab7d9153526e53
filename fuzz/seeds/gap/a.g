# points: 6
a := (1,2,3,4);;
b := PermList([2,1]);
r := rec(c := a^-1*b);
G := Group(a, b, a^b/b, (4,5));
Size(G);

//! Rows of numbers modulo one modulus, in echelon form (Howell, 1986). Unlike the form over a field,
//! it also holds the multiples of each row that clear its first entry.

use num_integer::Integer;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lattice {
    modulus: u16,
    /// For each column, the row that starts there, from that column on. Its first entry divides the modulus.
    rows: Vec<Option<Vec<u16>>>,
}

impl Lattice {
    /// The modulus must be at most 2¹⁵.
    pub fn new(columns: usize, modulus: u16) -> Self {
        Self { modulus, rows: vec![None; columns] }
    }

    pub fn row(&self, column: usize) -> Option<&[u16]> {
        self.rows[column].as_deref()
    }

    /// The least positive entry that a row starting at `column` can have.
    pub fn pivot(&self, column: usize) -> u16 {
        self.row(column).map_or(self.modulus, |row| row[0])
    }

    /// Gives the entries that it has worked on.
    pub fn insert(&mut self, row: Vec<u16>) -> u64 {
        let (mut waiting, mut work, columns) = (vec![row], 0, self.rows.len());
        while let Some(mut row) = waiting.pop() {
            let first = columns - row.len();
            while let Some(column) = self.reduce(&mut row, first..columns, &mut work) {
                let (own, modulus) = (&mut row[column - first..], i32::from(self.modulus));
                let old = self.rows[column].take().unwrap_or_else(|| vec![0; own.len()]);
                let pivot = if old[0] == 0 { modulus } else { old[0].into() };
                let divisor = pivot.extended_gcd(&own[0].into());
                let mut new = vec![0; own.len()];
                self.add(&mut new, &old, divisor.x.rem_euclid(modulus) as u16);
                self.add(&mut new, own, divisor.y.rem_euclid(modulus) as u16);
                let mut multiple = vec![0; own.len()];
                self.add(&mut multiple, &new, (modulus / divisor.gcd % modulus) as u16);
                waiting.extend(
                    [old, multiple].into_iter().filter(|row| row.iter().any(|&entry| entry > 0)),
                );
                self.rows[column] = Some(new);
            }
        }
        work
    }

    /// Subtracts rows to clear `columns` of `row`, which starts at the first of them. Gives the first
    /// column that cannot be cleared.
    pub fn reduce(
        &self,
        row: &mut [u16],
        columns: std::ops::Range<usize>,
        work: &mut u64,
    ) -> Option<usize> {
        for (at, column) in columns.enumerate() {
            if row[at] > 0 {
                let Some(known) = self.row(column).filter(|known| row[at].is_multiple_of(known[0]))
                else {
                    return Some(column);
                };
                let factor = self.modulus - row[at] / known[0];
                self.add(&mut row[at..], known, factor);
                *work += known.len() as u64;
            }
        }
        None
    }

    /// Adds `factor` times `other` to `row`.
    pub fn add(&self, row: &mut [u16], other: &[u16], factor: u16) {
        let (modulus, pairs) = (self.modulus, row.iter_mut().zip(other));
        let reduced = |sum: u16| sum.min(sum.wrapping_sub(modulus));
        // These need no division, and are all that small moduli have.
        match factor {
            0 => {}
            1 => pairs.for_each(|(own, other)| *own = reduced(*own + other)),
            _ if factor == modulus - 1 => {
                pairs.for_each(|(own, other)| *own = reduced(*own + (modulus - other)))
            }
            _ => pairs.for_each(|(own, &other)| {
                *own = ((u32::from(*own) + u32::from(factor) * u32::from(other))
                    % u32::from(modulus)) as u16
            }),
        }
    }
}

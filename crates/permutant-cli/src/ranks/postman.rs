//! The library's transport, on MPI. One thread makes every call to MPI. It sleeps between looks for
//! messages, as MPI's own waits would keep a core from the search.

use std::env::args_os;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mpi::point_to_point::MatchedReceiveVec;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpi::{Tag, Threading};
use permutant::{Control, Transport};

use crate::failure::{Failure, Result};
use crate::status::Status;
use crate::sync::lock;

/// A message or its end; a piece that more of it follows; and the last that a process sends.
const WHOLE: Tag = 0;
const PIECE: Tag = 1;
const GOODBYE: Tag = 2;
/// MPI counts bytes in 31 bits.
const LONGEST_PIECE: usize = 1 << 30;
/// A pause is a part of the time since the last news. It is short while news is frequent, as a search
/// may be waiting.
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const USUAL_PAUSE: Duration = Duration::from_micros(250);
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

/// A rank, and a message to it or from it.
type Letter = (usize, Vec<u8>);

#[derive(Debug)]
struct Mailbox {
    rank: usize,
    ranks: usize,
    neighbours: usize,
    /// `None` closes it.
    outgoing: Sender<Option<Letter>>,
    incoming: Mutex<Receiver<Letter>>,
}

/// Dropping it says goodbye, and waits until every rank has.
pub struct Connection {
    /// Whether all ranks have the same arguments.
    pub is_unanimous: bool,
    outgoing: Sender<Option<Letter>>,
    postman: Option<JoinHandle<()>>,
}

struct Postman {
    world: SimpleCommunicator,
    incoming: Sender<Letter>,
    /// For each rank, the pieces so far of a long message.
    pieces: Vec<Vec<u8>>,
    goodbyes: usize,
    last_news: Instant,
    dismissal: Control,
}

/// `dismissal` is cancelled when rank 0 says goodbye to this one.
pub fn start(dismissal: Control) -> Result<(Arc<dyn Transport>, Connection)> {
    let ((outgoing, outbox), (inbox, incoming)) = (mpsc::channel(), mpsc::channel());
    let (ready, place) = mpsc::channel();
    let run = move || {
        let started = mpi::initialize_with_threading(Threading::Funneled);
        let Some((universe, _)) = started.filter(|(_, level)| *level >= Threading::Funneled) else {
            return;
        };
        let world = universe.world();
        let place = [world.rank(), world.size(), world.split_shared(0).size()].map(|n| n as usize);
        let own =
            BuildHasherDefault::<DefaultHasher>::new().hash_one(Vec::from_iter(args_os().skip(1)));
        let mut all = vec![0; place[1]];
        world.all_gather_into(&own, &mut all[..]);
        let _ = ready.send((place, all.iter().all(|&other| other == own)));
        let (pieces, last_news) = (vec![Vec::new(); place[1]], Instant::now());
        Postman { world, incoming: inbox, pieces, goodbyes: 0, last_news, dismissal }.run(&outbox);
    };
    let failure =
        || Failure::new(Status::SystemFault, "cannot start MPI in a process with threads");
    let postman = thread::Builder::new().spawn(run).map_err(|_| failure())?;
    let ([rank, ranks, neighbours], is_unanimous) = place.recv().map_err(|_| failure())?;
    let connection =
        Connection { is_unanimous, outgoing: outgoing.clone(), postman: Some(postman) };
    let mailbox = Mailbox { rank, ranks, neighbours, outgoing, incoming: incoming.into() };
    Ok((Arc::new(mailbox), connection))
}

impl Postman {
    fn run(mut self, outbox: &Receiver<Option<Letter>>) {
        let mut is_open = true;
        while is_open {
            let first = outbox.recv_timeout(self.pause()).ok();
            let all = first.into_iter().chain(outbox.try_iter());
            let letters: Vec<_> =
                all.inspect(|it| is_open = it.is_some()).map_while(|it| it).collect();
            self.send(letters.iter().flat_map(|(rank, message)| {
                let (pieces, last) =
                    message.split_at(message.len() / LONGEST_PIECE * LONGEST_PIECE);
                let pieces = pieces.chunks(LONGEST_PIECE).map(|piece| (*rank, piece, PIECE));
                pieces.chain([(*rank, last, WHOLE)])
            }));
        }
        let (own, ranks) = (self.world.rank() as usize, self.pieces.len());
        self.send((0..ranks).filter(|&rank| rank != own).map(|rank| (rank, &[][..], GOODBYE)));
        // MPI must not end while a message is on its way.
        while self.goodbyes + 1 < ranks {
            thread::sleep(self.pause());
            self.collect();
        }
    }

    fn pause(&self) -> Duration {
        let quiet = self.last_news.elapsed();
        (quiet / 8).clamp(SHORTEST_PAUSE, USUAL_PAUSE).max((quiet / 256).min(LONGEST_PAUSE))
    }

    /// It goes on collecting while it waits, as the other side may be sending too.
    fn send<'a>(&mut self, pieces: impl Iterator<Item = (usize, &'a [u8], Tag)>) {
        mpi::request::scope(|scope| {
            let post = |(rank, piece, tag): (usize, &'a [u8], Tag)| {
                self.world.process_at_rank(rank as i32).immediate_send_with_tag(scope, piece, tag)
            };
            let mut requests: Vec<_> = pieces.map(post).collect();
            loop {
                if !requests.is_empty() && self.last_news.elapsed() > LONGEST_PAUSE {
                    self.last_news = Instant::now();
                }
                self.collect();
                requests =
                    requests.into_iter().filter_map(|request| request.test().err()).collect();
                if requests.is_empty() {
                    return;
                }
                thread::sleep(USUAL_PAUSE);
            }
        });
    }

    fn collect(&mut self) {
        // A probe that finds nothing may still have brought a message in for the next.
        let probe = |world: &SimpleCommunicator| world.any_process().immediate_matched_probe();
        while let Some(found) = probe(&self.world).or_else(|| probe(&self.world)) {
            let (mut piece, status) = found.matched_receive_vec::<u8>();
            let (rank, tag) = (status.source_rank() as usize, status.tag());
            self.last_news = Instant::now();
            match &mut self.pieces[rank] {
                pieces if pieces.is_empty() => *pieces = piece,
                pieces => pieces.append(&mut piece),
            }
            if tag != PIECE {
                let _ = self.incoming.send((rank, std::mem::take(&mut self.pieces[rank])));
            }
            self.goodbyes += usize::from(tag == GOODBYE);
            if (rank, tag) == (0, GOODBYE) {
                self.dismissal.cancel();
            }
        }
    }
}

impl Transport for Mailbox {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn neighbours(&self) -> usize {
        self.neighbours
    }

    fn send(&self, rank: usize, message: Vec<u8>) {
        // After the goodbye, nobody waits for it.
        let _ = self.outgoing.send(Some((rank, message)));
    }

    fn receive(&self, patience: Duration) -> Option<Letter> {
        let incoming = lock(&self.incoming);
        incoming.recv_timeout(patience).ok()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.outgoing.send(None);
        self.postman.take().map(JoinHandle::join);
    }
}

//! Ranks that are threads of one process.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::{Options, Transport, assist};

#[derive(Debug)]
struct Channels {
    rank: usize,
    senders: Vec<Sender<(usize, Vec<u8>)>>,
    receiver: Mutex<Receiver<(usize, Vec<u8>)>>,
    /// The last rank is lost once it has sent this many messages.
    lifetime: Mutex<Option<usize>>,
}

impl Transport for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.senders.len()
    }

    fn send(&self, rank: usize, message: Vec<u8>) {
        match &mut *self.lifetime.lock().unwrap() {
            Some(0) => self.senders.iter().for_each(|all| drop(all.send((self.rank, Vec::new())))),
            left => {
                left.iter_mut().for_each(|left| *left -= 1);
                drop(self.senders[rank].send((self.rank, message)));
            }
        }
    }

    fn receive(&self, patience: Duration) -> Option<(usize, Vec<u8>)> {
        self.receiver.lock().unwrap().recv_timeout(patience).ok()
    }
}

/// Runs `lead` as rank 0, while the others assist under `options`. With a `lifetime`, the last of
/// them is lost after so many messages.
pub(crate) fn on_ranks<T>(
    (ranks, lifetime): (usize, Option<usize>),
    options: &Options,
    lead: impl FnOnce(Arc<dyn Transport>) -> T,
) -> T {
    let (senders, receivers): (Vec<_>, Vec<_>) = (0..ranks).map(|_| mpsc::channel()).unzip();
    let mut transports = receivers.into_iter().enumerate().map(|(rank, receiver)| {
        let lifetime = lifetime.filter(|_| rank > 0 && rank + 1 == ranks).into();
        Arc::new(Channels { rank, senders: senders.clone(), receiver: receiver.into(), lifetime })
    });
    std::thread::scope(|scope| {
        let first = transports.next().unwrap();
        for transport in transports {
            let options = Options { control: Default::default(), ..options.clone() };
            scope.spawn(move || assist(transport, &options).unwrap());
        }
        lead(first)
    })
}

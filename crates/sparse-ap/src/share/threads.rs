//! Threads that stand in for processes, so that tests reach every exchange without MPI.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::{Exchange, Reduction, Share};

/// A channel to and from each rank. They are dropped when its thread ends, and with them the others' waits.
type Channels = Vec<(Sender<Vec<u8>>, Receiver<Vec<u8>>)>;

#[derive(Debug)]
struct Member {
    rank: (usize, usize),
    channels: Mutex<Channels>,
}

impl Member {
    fn all_messages(&self, outgoing: &[&[u8]]) -> Vec<Vec<u8>> {
        let channels = self.channels.lock().unwrap();
        for ((sender, _), &bytes) in channels.iter().zip(outgoing) {
            sender.send(bytes.into()).expect("a rank has ended early");
        }
        channels.iter().map(|(_, from)| from.recv().expect("a rank has ended early")).collect()
    }
}

impl Exchange for Member {
    fn rank(&self) -> (usize, usize) {
        self.rank
    }

    fn all_reduce(&self, numbers: Reduction<'_>) {
        match numbers {
            Reduction::Doubles(sums) => {
                let all = self.all_messages(&vec![cast_slice(sums); self.rank.1]);
                sums.fill(0.0);
                for values in all.iter().map(|bytes| pod_collect_to_vec::<u8, f64>(bytes)) {
                    assert_eq!(values.len(), sums.len());
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                }
            }
            Reduction::Bits(bits) => {
                for others in self.all_messages(&vec![&*bits; self.rank.1]) {
                    assert_eq!(others.len(), bits.len());
                    bits.iter_mut().zip(others).for_each(|(own, other)| *own |= other);
                }
            }
        }
    }

    fn all_swap(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]) {
        let messages = self.all_messages(outgoing);
        incoming.iter_mut().zip(messages).for_each(|(room, bytes)| room.copy_from_slice(&bytes));
    }
}

struct Hangup(&'static Member);

impl Drop for Hangup {
    fn drop(&mut self) {
        self.0.channels.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).clear();
    }
}

/// Calls `work` once for each of so many `ranks`, each in its own pool of `threads`.
///
/// # Panics
/// If their collective calls do not match.
pub fn on_threads<T: Send>(
    ranks: usize,
    threads: usize,
    work: impl Fn(Share) -> T + Sync,
) -> Vec<T> {
    let mut receivers: Vec<Vec<_>> = (0..ranks).map(|_| Vec::new()).collect();
    let mut senders = || -> Vec<_> {
        let (senders, ends): (_, Vec<_>) = (0..ranks).map(|_| channel()).unzip();
        receivers.iter_mut().zip(ends).for_each(|(own, end)| own.push(end));
        senders
    };
    let senders: Vec<_> = (0..ranks).map(|_| senders()).collect();
    std::thread::scope(|scope| {
        let start = |(rank, (to, from)): (usize, (Vec<_>, Vec<_>))| {
            let channels = Mutex::new(to.into_iter().zip(from).collect());
            let (member, work) =
                (&*Box::leak(Member { rank: (rank, ranks), channels }.into()), &work);
            scope.spawn(move || {
                let _hangup = Hangup(member);
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| work(Share::of(member)))
            })
        };
        let all: Vec<_> = senders.into_iter().zip(receivers).enumerate().map(start).collect();
        all.into_iter().map(|thread| thread.join().expect("a rank has panicked")).collect()
    })
}

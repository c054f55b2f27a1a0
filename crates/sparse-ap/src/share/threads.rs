//! Threads that stand in for processes, so that tests reach every exchange without MPI.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::ranks::{Exchange, Ranks, Reduction};

/// A channel to and from another rank. It is dropped when its thread ends, and with it that rank's wait.
type Channel = (Sender<Vec<u8>>, Mutex<Receiver<Vec<u8>>>);

struct Member(Vec<Channel>);

impl Member {
    fn messages(&self, outgoing: &[&[u8]]) -> Vec<Vec<u8>> {
        for ((to, _), &bytes) in self.0.iter().zip(outgoing) {
            to.send(bytes.into()).expect("a rank has ended early");
        }
        let receive = |(_, from): &Channel| from.lock().unwrap().recv();
        self.0.iter().map(receive).collect::<Result<_, _>>().expect("a rank has ended early")
    }
}

impl Exchange for Member {
    fn reduce(&self, numbers: Reduction<'_>) {
        match numbers {
            Reduction::Doubles(sums) => {
                let all = self.messages(&vec![cast_slice(sums); self.0.len()]);
                sums.fill(0.0);
                for values in all.iter().map(|bytes| pod_collect_to_vec::<u8, f64>(bytes)) {
                    assert_eq!(values.len(), sums.len());
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                }
            }
            Reduction::Bits(bits) => {
                for others in self.messages(&vec![&*bits; self.0.len()]) {
                    assert_eq!(others.len(), bits.len());
                    bits.iter_mut().zip(others).for_each(|(own, other)| *own |= other);
                }
            }
        }
    }

    fn swap(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]) {
        let messages = self.messages(outgoing);
        incoming.iter_mut().zip(messages).for_each(|(room, bytes)| room.copy_from_slice(&bytes));
    }
}

/// Calls `work` once for each of so many `ranks`, each in its own pool of `threads`.
///
/// # Panics
/// If their collective calls do not match.
pub fn on_threads<T: Send>(
    ranks: usize,
    threads: usize,
    work: impl Fn(&Ranks) -> T + Sync,
) -> Vec<T> {
    let mut receivers: Vec<Vec<_>> = (0..ranks).map(|_| Vec::new()).collect();
    let mut senders = || -> Vec<_> {
        let (senders, ends): (_, Vec<_>) = (0..ranks).map(|_| channel()).unzip();
        receivers.iter_mut().zip(ends).for_each(|(own, end)| own.push(Mutex::new(end)));
        senders
    };
    let senders: Vec<_> = (0..ranks).map(|_| senders()).collect();
    std::thread::scope(|scope| {
        let start = |(rank, (to, from)): (usize, (Vec<_>, Vec<_>))| {
            let member = Member(to.into_iter().zip(from).collect());
            let (group, work) = (Ranks::of(Arc::new(member), rank, ranks), &work);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            scope.spawn(move || pool.install(move || work(&group)))
        };
        let all: Vec<_> = senders.into_iter().zip(receivers).enumerate().map(start).collect();
        all.into_iter().map(|thread| thread.join().expect("a rank has panicked")).collect()
    })
}

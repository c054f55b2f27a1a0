//! The ranks of the job, and the two ways in which they talk.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mpi::collective::SystemOperation;
use mpi::request::{Request, Scope, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Source};
use sparse_ap::share::{Exchange, Reduction};

/// Elements per call. MPI counts in `i32`, and its own buffers grow with each message.
const PIECE: usize = 1 << 22;

/// What this rank has sent so far.
#[derive(Debug, Default)]
pub struct World {
    /// Sent to others, or put into reductions.
    pub bytes: AtomicUsize,
    /// Collective calls.
    pub exchanges: AtomicUsize,
}

impl World {
    fn count(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.exchanges.fetch_add(1, Relaxed);
    }

    fn combine<T: Equivalence + Copy>(&self, values: &mut [T], operation: SystemOperation) {
        if SimpleCommunicator::world().size() == 1 {
            return;
        }
        self.count(size_of_val(values));
        for piece in values.chunks_mut(PIECE) {
            let (own, world) = (piece.to_vec(), SimpleCommunicator::world());
            scope(|scope| wait(world.immediate_all_reduce_into(scope, &own[..], piece, operation)));
        }
    }
}

/// MPI's own waits spin, which starves the rank that is waited for wherever two share a core.
fn wait<'a, D: ?Sized, S: Scope<'a>>(mut request: Request<'a, D, S>) {
    while let Err(open) = request.test() {
        request = open;
        std::thread::yield_now();
    }
}

impl Exchange for World {
    fn reduce(&self, numbers: Reduction<'_>) {
        match numbers {
            Reduction::Doubles(values) => self.combine(values, SystemOperation::sum()),
            Reduction::Bits(values) => self.combine(values, SystemOperation::bitwise_or()),
        }
    }

    fn swap(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]) {
        if SimpleCommunicator::world().size() == 1 {
            return;
        }
        self.count(outgoing.iter().map(|bytes| bytes.len()).sum());
        let world = SimpleCommunicator::world();
        scope(|scope| {
            let (mut receipts, mut sends) = (Vec::new(), Vec::new());
            for (rank, room) in (0..).zip(incoming) {
                let other = world.process_at_rank(rank);
                let receive = |piece| other.immediate_receive_into(scope, piece);
                receipts.extend(room.chunks_mut(PIECE).map(receive));
            }
            for (rank, bytes) in (0..).zip(outgoing) {
                let other = world.process_at_rank(rank);
                sends.extend(bytes.chunks(PIECE).map(|piece| other.immediate_send(scope, piece)));
            }
            receipts.into_iter().chain(sends).for_each(wait);
        });
    }
}

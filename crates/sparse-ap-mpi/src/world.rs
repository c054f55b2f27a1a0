//! The ranks of the job, and the two ways in which they talk.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;
use mpi::collective::SystemOperation;
use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence};
use sparse_ap::share::{Exchange, Numbers, Share};

/// Elements per call. MPI counts in `i32`, and its own buffers grow with each message.
const PIECE: usize = 1 << 20;

#[derive(Debug)]
pub struct World {
    /// The bytes that this rank has put into reductions.
    pub combined_bytes: AtomicUsize,
}

pub static WORLD: World = World { combined_bytes: AtomicUsize::new(0) };

impl World {
    fn all_combine<T: Equivalence + Copy>(&self, values: &mut [T], operation: SystemOperation) {
        self.combined_bytes.fetch_add(size_of_val(values), Relaxed);
        let mut own = Vec::new();
        for piece in values.chunks_mut(PIECE).filter(|_| self.rank().1 > 1) {
            piece.clone_into(&mut own);
            SimpleCommunicator::world().all_reduce_into(&own[..], piece, operation);
        }
    }

    /// Sends `outgoing[rank]` to each rank, and returns what arrives. It must be well under 2 GiB.
    pub fn all_trade<T: Pod>(&self, outgoing: &[Vec<T>]) -> Vec<T> {
        let world = SimpleCommunicator::world();
        let sent: Vec<_> = outgoing.iter().map(|values| size_of_val(&values[..]) as i32).collect();
        let mut received = vec![0; sent.len()];
        world.all_to_all_into(&sent[..], &mut received[..]);
        let starts = |counts: &[i32]| {
            counts
                .iter()
                .scan(0, |next, count| Some(std::mem::replace(next, *next + count)))
                .collect::<Vec<_>>()
        };
        let mut incoming =
            vec![T::zeroed(); received.iter().sum::<i32>() as usize / size_of::<T>()];
        world.all_to_all_varcount_into(
            &Partition::new(
                bytemuck::cast_slice::<T, u8>(&outgoing.concat()),
                &sent[..],
                starts(&sent),
            ),
            &mut PartitionMut::new(
                bytemuck::cast_slice_mut::<T, u8>(&mut incoming),
                &received[..],
                starts(&received),
            ),
        );
        incoming
    }
}

impl Exchange for World {
    fn rank(&self) -> (usize, usize) {
        let world = SimpleCommunicator::world();
        (world.rank() as usize, world.size() as usize)
    }

    fn all_reduce(&self, numbers: Numbers<'_>) {
        match numbers {
            Numbers::Singles(values) => self.all_combine(values, SystemOperation::sum()),
            Numbers::Doubles(values) => self.all_combine(values, SystemOperation::sum()),
            Numbers::Bits(values) => self.all_combine(values, SystemOperation::bitwise_or()),
        }
    }
}

/// All ranks, before any has rows.
pub fn everyone() -> Share {
    Share::new(0..0, &WORLD)
}

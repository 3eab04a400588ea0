//! When a change that was made on a side branch reached the first-parent line.

use super::{Change, History};
use crate::model::{CommitId, Time};

#[derive(Clone, Copy)]
pub struct Landing {
    /// The change's own commit, or the merge that brought it in.
    pub commit: CommitId,
    pub time: Time,
    pub number: u32,
}

impl History {
    pub fn landing(&self, change: Change) -> Landing {
        // A merge is numbered straight after the commits that it brings in.
        let mut later = (change.number..=self.limit).map(|number| (number, &self.index.nodes[number as usize]));
        match later.find(|(_, node)| node.mainline) {
            Some((number, node)) => Landing { commit: node.id, time: node.time, number },
            None => Landing { commit: change.commit, time: change.time, number: change.number },
        }
    }
}

//! Cycles and long chains among dependencies, in linear time and without recursion.

use std::collections::{BTreeMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::formats::session::issue_refs::Dependency;

/// Issues that can all reach each other.
#[derive(Debug, PartialEq, Eq)]
pub struct Cycle {
    /// In order of their numbers.
    pub issues: Vec<u64>,
    /// A shortest way from the lowest of them back to itself, which is at both ends.
    pub round: Vec<u64>,
}

/// An edge runs from a blocker to what it blocks.
pub struct Graph {
    graph: DiGraph<u64, ()>,
    /// The strongly connected groups, each after all those that it blocks.
    groups: Vec<Vec<NodeIndex>>,
    group_of: Vec<usize>,
}

impl Graph {
    pub fn new(dependencies: impl IntoIterator<Item = Dependency>) -> Self {
        let (mut graph, mut nodes) = (DiGraph::new(), FxHashMap::default());
        for Dependency { blocker, blocked } in dependencies.into_iter().filter(|edge| edge.blocker != edge.blocked) {
            let [from, to] =
                [blocker, blocked].map(|number| *nodes.entry(number).or_insert_with(|| graph.add_node(number)));
            graph.add_edge(from, to, ());
        }
        // Tarjan's algorithm in petgraph recurses, and this one does not.
        let groups = kosaraju_scc(&graph);
        let mut group_of = vec![0; graph.node_count()];
        for (number, group) in groups.iter().enumerate() {
            group.iter().for_each(|node| group_of[node.index()] = number);
        }
        Self { graph, groups, group_of }
    }

    fn together(&self, a: NodeIndex, b: NodeIndex) -> bool {
        self.group_of[a.index()] == self.group_of[b.index()]
    }

    pub fn cycles(&self) -> Vec<Cycle> {
        let cycle = |group: &Vec<NodeIndex>| {
            let mut issues: Vec<_> = group.iter().map(|&node| self.graph[node]).collect();
            issues.sort_unstable();
            Some(Cycle { issues, round: self.round(*group.iter().min_by_key(|&&node| self.graph[node])?) })
        };
        let mut cycles: Vec<_> = self.groups.iter().filter(|group| group.len() > 1).filter_map(cycle).collect();
        cycles.sort_by_key(|cycle| cycle.issues[0]);
        cycles
    }

    fn round(&self, start: NodeIndex) -> Vec<u64> {
        let (mut came_from, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(node) = queue.pop_front().filter(|_| !came_from.contains_key(&start)) {
            for next in self.graph.neighbors(node).filter(|&next| self.together(start, next)) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        let back =
            std::iter::successors(came_from.get(&start), |node| came_from.get(node)).take_while(|node| **node != start);
        let mut round: Vec<_> =
            [&start].into_iter().chain(back).chain([&start]).map(|&node| self.graph[node]).collect();
        round.reverse();
        round
    }

    /// The longest chain of each connected group, blocker first. Of equals, the one with the lowest numbers.
    pub fn longest_chains(&self) -> Vec<Vec<u64>> {
        let count = self.graph.node_count();
        let (mut length, mut next) = (vec![1usize; count], vec![None; count]);
        let rank = |length: &[usize], node: NodeIndex| (length[node.index()], std::cmp::Reverse(self.graph[node]));
        for &node in self.groups.iter().flatten() {
            let onward = self.graph.neighbors(node).filter(|&other| !self.together(node, other));
            next[node.index()] = onward.max_by_key(|&other| rank(&length, other));
            length[node.index()] += next[node.index()].map_or(0, |other| length[other.index()]);
        }
        let mut connected = UnionFind::new(count);
        for edge in self.graph.raw_edges() {
            connected.union(edge.source().index(), edge.target().index());
        }
        let mut heads = BTreeMap::new();
        for node in self.graph.node_indices() {
            let head = heads.entry(connected.find_mut(node.index())).or_insert(node);
            *head = std::cmp::max_by_key(*head, node, |&node| rank(&length, node));
        }
        let chain = |head| {
            std::iter::successors(Some(head), |node: &NodeIndex| next[node.index()])
                .map(|node| self.graph[node])
                .collect()
        };
        let mut chains: Vec<Vec<u64>> = heads.into_values().map(chain).collect();
        chains.sort();
        chains
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(edges: impl IntoIterator<Item = (u64, u64)>) -> Graph {
        Graph::new(edges.into_iter().map(|(blocker, blocked)| Dependency { blocker, blocked }))
    }

    #[test]
    fn overlapping_cycles_are_one_group_and_no_chain() {
        let graph = graph([(4, 1), (1, 2), (2, 3), (3, 4), (3, 1), (9, 9)]);
        assert_eq!(graph.cycles(), [Cycle { issues: vec![1, 2, 3, 4], round: vec![1, 2, 3, 1] }]);
        assert_eq!(graph.longest_chains(), [[1]]);
    }

    #[test]
    fn each_connected_group_has_one_longest_chain() {
        let graph = graph([(1, 4), (1, 3), (3, 4), (1, 2), (2, 4), (4, 5), (8, 7)]);
        assert_eq!(graph.longest_chains(), [vec![1, 2, 4, 5], vec![8, 7]]);
    }

    #[test]
    fn a_very_long_chain_or_ring_needs_no_stack() {
        let line = || (1..50_000).map(|number| (number, number + 1));
        assert_eq!(graph(line()).longest_chains()[0].len(), 50_000);
        assert_eq!(graph(line().chain([(50_000, 1)])).cycles()[0].round.len(), 50_001);
    }
}

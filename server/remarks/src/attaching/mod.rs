//! Finds the cycles that each remark is about.

mod cycle;

use std::collections::{BTreeMap, BTreeSet};

use cyclens_db::ItemRef;
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_ir::function_cycles::FunctionCycles;
use cyclens_ir::nesting::NestId;
use cyclens_syntax::{OpId, Opcode};

use self::cycle::{Cycle, Locator};
use crate::fate::Fate;
use crate::record::Record;
use crate::remark::{IDIOMS, Place, Remark};

/// A loop as its author wrote it. Inlining, vectorizing and unrolling make several cycles of one.
#[derive(Debug, Default)]
pub struct SourceLoop {
    /// Where it starts. None without debug locations.
    pub place: Option<Place>,
    pub nests: BTreeSet<NestId>,
    /// Indices into [`Record::remarks`].
    pub remarks: BTreeSet<usize>,
}

impl SourceLoop {
    pub fn fates<'a>(&self, record: &'a Record) -> Vec<Fate<'a>> {
        Fate::of(self.remarks.iter().map(|&index| &record.remarks[index]))
    }
}

/// Those that have a cycle in a function, with or without remarks.
pub fn source_loops(record: &Record, item: ItemRef, code: &Code, function: &FunctionCycles) -> Vec<SourceLoop> {
    let mut locator = Locator::new(item, code);
    let cycles: Vec<Cycle> = function.nests.iter().map(|&nest| locator.cycle(nest)).collect();
    if cycles.iter().all(|cycle| cycle.source.is_none()) {
        return Vec::from_iter(sole_loop(record, function));
    }
    let mut finder = Finder { record, function, item, code, cycles: &cycles, loops: BTreeMap::new() };
    finder.place_verdicts();
    finder.place_other_cycles();
    finder.place_reasons();
    finder.borrow_from_callers();
    finder.loops.into_values().collect()
}

/// With no locations in the IR, remarks can be placed only if the function has one cycle, and they speak of one loop.
fn sole_loop(record: &Record, function: &FunctionCycles) -> Option<SourceLoop> {
    let [nest] = function.nests[..] else { return None };
    let remarks = record.of_function(&function.name);
    let places: BTreeSet<_> = remarks.clone().map(|index| record.remarks[index].loop_place()).collect();
    let is_sole = places.len() == 1 && !remarks.clone().any(|index| record.remarks[index].ends_loop());
    is_sole.then(|| SourceLoop {
        place: places.first().copied().flatten().cloned(),
        nests: [nest].into(),
        remarks: remarks.collect(),
    })
}

/// A place with only the name of its file, by which two spellings of a path agree.
fn key(place: &Place) -> Place {
    Place { path: place.spot().0.into(), ..*place }
}

/// How surely a place is where a cycle's loop starts, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Own,
    Nearby,
}

struct Finder<'a> {
    record: &'a Record,
    function: &'a FunctionCycles,
    item: ItemRef<'a>,
    code: &'a Code,
    cycles: &'a [Cycle],
    loops: BTreeMap<Place, SourceLoop>,
}

impl<'a> Finder<'a> {
    fn name(&self) -> &'a str {
        &self.function.name
    }

    fn remark(&self, index: usize) -> &'a Remark {
        &self.record.remarks[index]
    }

    /// Those made in this function, and those made in a callee before `cycle` was inlined from it.
    fn remarks_at(&self, place: &Place, cycle: Option<&Cycle>) -> Vec<usize> {
        let (record, spot) = (self.record, place.spot());
        let dump = |&index: &usize| self.remark(index).next_dump.as_deref();
        let has_own_dump = record.at(spot, None).any(|index| dump(&index) == Some(self.name()));
        let unnamed =
            record.at(spot, None).filter(|it| !has_own_dump || dump(it).is_none_or(|name| name == self.name()));
        let callees = cycle.and_then(|it| it.source.as_ref()).map_or(&[][..], |it| &it.frames()[..it.depth() - 1]);
        let is_callee =
            |symbol: &str| callees.iter().filter_map(|it| it.function.as_deref()).any(|it| is_named(symbol, it));
        let inherited = record.anywhere_at(spot).take_while(|_| !callees.is_empty());
        let inherited = inherited
            .filter(|&it| record.precedes_inlining[it] && self.remark(it).function.as_deref().is_some_and(is_callee));
        record.at(spot, Some(self.name())).chain(unnamed).chain(inherited).collect()
    }

    fn loop_at(&mut self, place: &Place) -> &mut SourceLoop {
        self.loops
            .entry(key(place))
            .or_insert_with(|| SourceLoop { place: Some(place.clone()), ..SourceLoop::default() })
    }

    /// Gives the remarks at the start of a loop to the cycles with the best claim to that place.
    fn place_verdicts(&mut self) {
        let mut claims: BTreeMap<Place, Vec<(Evidence, &Cycle)>> = BTreeMap::new();
        for cycle in self.cycles {
            let latches = cycle.latches.iter().map(|it| Place::of_frame(it.place()));
            let own = cycle.starts.iter().cloned().chain(latches).map(|it| (it, Evidence::Own));
            for (place, evidence) in own.chain(cycle.fallbacks.iter().map(|it| (it.clone(), Evidence::Nearby))) {
                claims.entry(key(&place)).or_default().push((evidence, cycle));
            }
        }
        for (place, mut claims) in claims {
            let best = claims.iter().map(|claim| claim.0).min();
            claims.retain(|claim| Some(claim.0) == best);
            // The branch into an inner loop is in the outer one, and stays there when the inner one is gone.
            let outer: BTreeSet<_> =
                claims.iter().filter_map(|claim| self.code.nesting.nests[claim.1.nest].parent).collect();
            for (evidence, cycle) in claims.into_iter().filter(|claim| !outer.contains(&claim.1.nest)) {
                let mut remarks = self.remarks_at(&place, Some(cycle));
                let is_gone = remarks.iter().any(|&it| self.remark(it).ends_loop());
                let is_named = cycle.starts.iter().any(|start| start.spot() == place.spot());
                let is_verdict = |&index: &usize| self.remark(index).is_at_loop();
                let is_here = |it: &Remark| {
                    it.next_loop.is_none() || is_named && it.place.as_ref().map(key).as_ref() == Some(&place)
                };
                remarks.retain(|it| is_verdict(it) || evidence == Evidence::Own && is_here(self.remark(*it)));
                if let Some(&first) = remarks.first().filter(|_| !is_gone || evidence == Evidence::Own)
                    && (is_named || remarks.iter().any(is_verdict) || self.starts_at(cycle, &place))
                {
                    let found = self.loop_at(self.remark(first).place.as_ref().unwrap_or(&place));
                    found.nests.insert(cycle.nest);
                    found.remarks.extend(remarks);
                }
            }
        }
    }

    fn starts_at(&self, cycle: &Cycle, place: &Place) -> bool {
        cycle.source.as_ref().is_some_and(|it| Place::of_frame(it.place()).spot() == place.spot())
    }

    /// A cycle with no verdict belongs with one whose latch it shares, or else stands for a loop of its own.
    fn place_other_cycles(&mut self) {
        let latch =
            |cycle: &Cycle| cycle.latches.first().map(|it| it.frames().iter().map(Place::of_frame).collect::<Vec<_>>());
        let homes = self.homes();
        let by_latch: BTreeMap<_, _> =
            self.cycles.iter().filter_map(|it| Some((latch(it)?, homes.get(&it.nest)?))).collect();
        for cycle in self.cycles.iter().filter(|cycle| !homes.contains_key(&cycle.nest)) {
            let twin = latch(cycle).and_then(|latch| by_latch.get(&latch)).map(|&place| place.clone());
            if let Some(place) = twin.or_else(|| cycle.source.as_ref().map(|it| Place::of_frame(it.place()))) {
                self.loop_at(&place).nests.insert(cycle.nest);
            }
        }
    }

    /// The loop of each cycle that has one.
    fn homes(&self) -> BTreeMap<NestId, Place> {
        self.loops.iter().flat_map(|(place, it)| it.nests.iter().map(|&nest| (nest, place.clone()))).collect()
    }

    /// Gives each remark on an instruction to the loop of which the pass spoke next, or to the one that holds it.
    fn place_reasons(&mut self) {
        let (record, homes) = (self.record, self.homes());
        let placed: BTreeSet<usize> = self.loops.values().flat_map(|it| it.remarks.iter().copied()).collect();
        let is_open = |index: &usize| !record.remarks[*index].is_at_loop() && !placed.contains(index);
        let mut found: Vec<(Place, usize)> = Vec::new();
        for (cycle, home) in self.cycles.iter().filter_map(|it| Some((it, homes.get(&it.nest)?))) {
            found.extend(self.remarks_at(home, Some(cycle)).into_iter().filter(is_open).map(|it| (home.clone(), it)));
        }
        let followed: BTreeSet<usize> = found.iter().map(|it| it.1).collect();
        let is_loose =
            |index: &usize| is_open(index) && !followed.contains(index) && record.remarks[*index].next_loop.is_none();
        let has_loose = record.names_no_function() || record.of_function(self.name()).any(|index| is_loose(&index));
        let (mut locator, tree) = (Locator::new(self.item, self.code), &self.code.tree);
        let is_own = |&op: &OpId| tree[tree.region_of(op)].function == self.function.symbol;
        for op in tree.op_ids().take_while(|_| has_loose).filter(is_own) {
            let Some(place) = locator.of_op(op).map(|it| Place::of_frame(it.place())) else { continue };
            for index in self.remarks_at(&place, None).into_iter().filter(is_loose) {
                let is_replacement = &*self.remark(index).pass == IDIOMS && tree[op].opcode == Opcode::Call;
                let home = match is_replacement {
                    true => self.loop_after(op, &place, &homes),
                    false => self.code.nest_around(tree[op].block).and_then(|nest| homes.get(&nest)),
                };
                found.extend(home.map(|home| (home.clone(), index)));
            }
        }
        found.into_iter().for_each(|(home, index)| _ = self.loop_at(&home).remarks.insert(index));
    }

    /// A call that does the work of a store stands before the loop, though its place is inside.
    fn loop_after<'h>(&self, call: OpId, place: &Place, homes: &'h BTreeMap<NestId, Place>) -> Option<&'h Place> {
        let (code, block) = (self.code, self.code.tree[call].block);
        let follows = |nest: NestId| {
            let is_dominated = |(flow, cycle): (&Flow, _)| {
                flow.region == code.tree[block].region
                    && flow.dominators().dominates(code.tree[block].index, flow.cycles.header(cycle))
            };
            code.nesting.nests[nest].parent == code.nest_around(block) && code.cycle(nest).is_some_and(is_dominated)
        };
        homes.iter().filter(|(nest, start)| start.precedes(place) && follows(**nest)).map(|(_, start)| start).max()
    }

    /// In IR from before inlining, a loop of which nothing was said here may have been optimized in its callers.
    fn borrow_from_callers(&mut self) {
        const MOST_BORROWED: usize = 256;
        let is_original = |cycle: &&Cycle| cycle.is_sure && cycle.source.as_ref().is_some_and(|it| it.depth() == 1);
        let originals: BTreeSet<NestId> = self.cycles.iter().filter(is_original).map(|cycle| cycle.nest).collect();
        let is_optimized_here = self.record.of_function(self.name()).any(|index| !self.record.precedes_inlining[index]);
        for (place, found) in
            self.loops.iter_mut().filter(|(_, it)| !is_optimized_here && it.nests.is_subset(&originals))
        {
            let elsewhere =
                self.record.anywhere_at(place.spot()).filter(|&it| self.record.remarks[it].function.is_some());
            found.remarks.extend(elsewhere.take(MOST_BORROWED));
        }
    }
}

/// Whether a symbol may be that of a function with this name in the source, such as `step<int>`.
fn is_named(symbol: &str, source_name: &str) -> bool {
    let stem = source_name.split('<').next().unwrap_or_default();
    let is_mangled = symbol.starts_with(['_', '?']) && symbol.contains(stem);
    is_mangled || symbol.split('.').next() == Some(source_name)
}

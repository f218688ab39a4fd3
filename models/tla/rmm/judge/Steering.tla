------------------------------- MODULE Steering -------------------------------
(* What the fuzzer asks in order to choose its next call. No verdict rests on  *)
(* this module: the calls are then run, and their log is judged like any other.*)
EXTENDS RealSize

(* The machine after a call, with `block` in the Host's buffer. Where a        *)
(* firmware has a choice, it is supposed to accept. No choice of a call        *)
(* depends on memory, so none is kept.                                         *)
\* @type: ($machine, Str, Str -> Str, Int, Int -> Str) => { refused: Bool, runs: Bool, exits: Bool, next: $machine };
Supposed(m, name, args, rec, block) ==
    LET words == TLCEval([offset \in DOMAIN block |-> Public(block[offset])])
        \* @type: $call => Set($outcome);
        Outcomes(call) ==
            LET loaded == WithContents(m, call.buffer.granule, words)
                made == IF name \in ByRealms THEN [call EXCEPT !.rec = Pa(rec)] ELSE call
            IN  {Outcome(loaded, read) : read \in WithBuffer(loaded, made)}
        \* @type: $outcome => { refused: Bool, runs: Bool, exits: Bool, next: $machine };
        Brief(outcome) == [refused |-> outcome.failed # {}, runs |-> outcome.results.runs,
                           exits |-> outcome.results.exit # "", next |-> [outcome.next EXCEPT !.memory = Empty]]
        briefs == UNION {{Brief(outcome) : outcome \in Outcomes(call)} : call \in Readings(name, args)}
    IN  CHOOSE brief \in briefs : brief.refused => \A other \in briefs : other.refused

\* @type: $machine => Set({ rd: Int, state: Str, bits: Int, level: Int, vmid: Int, nextRec: Int });
RealmsIn(m) ==
    {LET realm == m.realms[rd] IN
     [rd |-> rd, state |-> realm.state, bits |-> realm.stage2.ipaBits, level |-> realm.stage2.level,
      vmid |-> realm.stage2.vmid, nextRec |-> realm.nextRec] : rd \in DOMAIN m.realms}

(* @type: $machine => Set({ granule: Int, rd: Int, index: Int, runnable: Bool, abort: Str, pending: Str,
                            target: Int, base: Str, top: Str });
*)
RecsIn(m) ==
    {LET rec == m.recs[granule] IN
     [granule |-> granule, rd |-> rec.rd, index |-> rec.index, runnable |-> rec.runnable,
      abort |-> rec.abort.kind, pending |-> rec.pending.name, target |-> rec.pending.target,
      base |-> IpaWord(rec.request.next), top |-> IpaWord(rec.request.top)] : granule \in DOMAIN m.recs}

\* Of the granules below `limit`, those that the Host does not have.
\* @type: ($machine, Int) => (Int -> Str);
GranulesTaken(m, limit) ==
    TLCEval([g \in {n \in DOMAIN m.gpt : n < limit} |-> IF Gpi(m, g) = "realm" THEN StateOf(m, g) ELSE Gpi(m, g)])

\* The first entry of each run of equal ones, but only near the ends of a crowded table.
\* @type: ($machine, Int) => Set({ ipa: Str, level: Int, hipas: Str, ripas: Str });
EntriesIn(m, rd) ==
    LET stage2 == m.realms[rd].stage2
        \* @type: $table => Set(Int);
        Listed(table) == IF Cardinality(DOMAIN table) <= 32 THEN DOMAIN table
                         ELSE DOMAIN table \intersect {0, 1, Fanout - 2, Fanout - 1}
        \* @type: $link => Set($link);
        Children(link) ==
            LET table == m.tables[link.entry.granule] IN
            {[entry |-> table[i], level |-> link.level + 1, ipa |-> EntryStart(link.ipa, link.level + 1, i)] :
                i \in Listed(table)}
        \* @type: Set($link) => Set($link);
        Down(links) == UNION {Children(link) : link \in {each \in links : each.entry.hipas = "TABLE"}}
        first == Down({[entry |-> TableEntry(stage2.root + n), level |-> stage2.level - 1,
                        ipa |-> EntryStart(Page(0), stage2.level - 1, n)] : n \in 0..(stage2.roots - 1)})
        second == Down(first)
        third == Down(second)
        fourth == Down(third)
    IN  {[ipa |-> IpaWord(link.ipa), level |-> link.level, hipas |-> link.entry.hipas, ripas |-> link.entry.ripas] :
            link \in first \union second \union third \union fourth \union Down(fourth)}
=============================================================================

-------------------------------- MODULE Globals -------------------------------
(* What RMM 2.0 knows beside the machine of `rmm`, and what comes of one of its commands. *)
(* Sections are those of the draft DEN0137 2.0-bet1.                                      *)
EXTENDS Commands

CONSTANT
    \* The five feature registers, and how many private memory encryption contexts there are.
    \* @type: { features: Seq(Str), privateMecs: Int };
    Offer

(* What the Host must do next for an operation: "continue", "donate" or "reclaim". The rest *)
(* describes a donation that is due.                                                        *)
(* @typeAlias: demand = { due: Str, pages: Int, block: Int, contiguous: Bool, delegated: Bool,
                          cancellable: Bool };
*)
(* `stage` is "begun", "done", "failed" or "cancelled". It `takes` granules that were *)
(* DELEGATED and are PARTIAL, and `holds` those that no other command may name.       *)
\* @typeAlias: operation = { call: $call, stage: Str, demand: $demand, takes: Set(Int), holds: Set(Int) };
(* A donated granule is INTERNAL. It belongs to the operation `handle`, or if that is "" to *)
(* `object`, which is NoGranule for the RMM itself.                                         *)
\* @typeAlias: loan = { handle: Str, object: Int, delegated: Bool };
\* `attested` says that there is a platform token, and `private` which Realms have a context of their own.
(* @typeAlias: rmm = { active: Bool, attested: Bool, private: Set(Int), operations: Str -> $operation,
                       loans: Int -> $loan };
*)
\* `effect` is what has happened to the machine, as the call of 1.0 that does the like.
\* @typeAlias: attempt = { effect: $call, outcome: $outcome, rmm: $rmm };
GlobalTypes == TRUE

\* @type: $rmm;
Inactive == [active |-> FALSE, attested |-> FALSE, private |-> {}, operations |-> Empty, loans |-> Empty]

\* @type: ($call, $outcome, $rmm) => $attempt;
Attempted(effect, outcome, rmm) == [effect |-> effect, outcome |-> outcome, rmm |-> rmm]

\* @type: (Bool, Str) => Set($failure);
Global(holds, name) == Fails(holds, name, "ERROR_GLOBAL", 0)

\* B4.3.3
\* @type: ($rmm, Set(Int)) => Set($failure);
Blocked(rmm, granules) ==
    Fails(\E operation \in Values(rmm.operations) : operation.holds \intersect granules # {}, "held", "BLOCKED", 0)

\* @type: (Int, Int) => Set(Int);
Run(first, pages) == {Following(first, n) : n \in 0..(pages - 1)}

\* @type: ($machine, Set(Int), Str) => $machine;
Wiped(m, granules, safeguard) ==
    IF On(safeguard) /\ \E g \in granules : g \in DOMAIN m.memory THEN [m EXCEPT !.memory = DropAll(@, granules)] ELSE m

\* A list has eight bytes for each of its `number` entries, and ends with its page.
\* @type: $call => Int;
ListLength(call) ==
    LET room == (PageSize - call.buffer.offset) \div 8
    IN  IF call.number > room /\ On("cut_list_at_page_end") THEN room ELSE call.number

\* @type: ($machine, $call) => Set($failure);
ListFailures(m, call) ==
    IF call.fetched THEN {}
    ELSE Input(call.buffer.offset % 8 # 0, "list_align")
         \union Input(~IsMemory(call.buffer) \/ (~Accessible(m, call.buffer, "ns") /\ On("list_must_be_non_secure")), "list_pas")

\* One word stands for what the RMM writes to a list; the judge knows more.
\* @type: ($machine, $call) => $machine;
WithListWritten(m, call) == Stored(m, call.buffer.granule, call.buffer.offset, Foreign)
===============================================================================

--------------------------------- MODULE Board ---------------------------------
(* `rmm` on an Armv8.2 board (3.1). Nothing checks an access against the GPT,    *)
(* and the RMM and the Host both run in Non-secure EL2, so that a core's TLB     *)
(* cannot tell the entries of one from those of the other.                       *)
EXTENDS Commands

CONSTANT
    \* FALSE flushes the EL2 TLB at each switch. TRUE is the paper's other patch set.
    \* @type: Bool;
    ReservedAsids

Memory == UNION {bank.granules : bank \in Items(Platform.banks)}
NoProtection == PutAll(Empty, Memory, "any")

\* The machine as this hardware sees it.
\* @type: $machine => $machine;
Unchecked(m) == [m EXCEPT !.gpt = NoProtection]

\* EL3 reads and writes the GPT for these, in software.
Transitions == {"GRANULE_DELEGATE", "GRANULE_UNDELEGATE", "SECURE_DELEGATE", "SECURE_UNDELEGATE"}

\* The text of `rmm`, with each access let through.
\* @type: ($machine, $call) => $outcome;
OnBoard(m, call) ==
    IF call.name \in Transitions THEN Outcome(m, call)
    ELSE [Outcome(Unchecked(m), call) EXCEPT !.next = [@ EXCEPT !.gpt = m.gpt]]

\* @type: $machine => Set(Int);
HostPages(m) == {granule \in Memory : Gpi(m, granule) = "ns"}

-------------------------------------------------------------------------------
(* A TLB entry stands for all of one side's translations under one tag: an ASID  *)
(* at EL2, or a VMID for a guest. The two sides' addresses are taken to overlap. *)
\* @typeAlias: tag = { regime: Str, id: Int };
\* @typeAlias: tlb = Set({ key: $tag, value: Str });
BoardTypes == TRUE

\* @type: (Str, Set(Int)) => Set($tag);
Tags(regime, ids) == {[regime |-> regime, id |-> id] : id \in ids}

RmmAsids == {0}
HostAsids == {1} \union (IF ReservedAsids /\ On("reserve_asids") THEN {} ELSE RmmAsids)

\* A global entry matches under any ASID.
Global == -1
Globals == When(~(ReservedAsids /\ On("no_global_entries")), Global)

\* The VMIDs of the Host's ordinary VMs. Those below vmidCount are open to Realms.
OrdinaryVmids ==
    {Platform.vmidCount} \union (IF On("host_separates_vmids") THEN {} ELSE 0..(Platform.vmidCount - 1))

\* What a side may leave in a core's TLB when EL3 switches to the other.
\* @type: (Str, Set($tag), Set($tag), Str) => $tlb;
LeftBy(side, own, guests, flush) ==
    Invalidate(Outdate({}, own \union guests, side), IF ~ReservedAsids /\ On(flush) THEN own ELSE {})

LeftByHost == LeftBy("host", Tags("EL2", HostAsids \union Globals), Tags("guest", OrdinaryVmids), "flush_on_entry")
LeftByRmm == LeftBy("rmm", Tags("EL2", RmmAsids \union Globals), {}, "flush_on_exit")

\* @type: ($tlb, Str, Set(Int)) => Set($tag);
Hits(tlb, regime, ids) == {tag \in Tags(regime, ids \union {Global}) : StaleValues(tlb, tag) # {}}

-------------------------------------------------------------------------------
(* The ways that a call can go: as `OnBoard` has it, or by way of an entry of    *)
(* the other side's, which `via` then names.                                     *)
\* @typeAlias: way = { via: $tag, outcome: $outcome };
\* @type: $outcome => $way;
Directly(outcome) == [via |-> [regime |-> "", id |-> Blank], outcome |-> outcome]

\* What the RMM writes for a command goes to a page of the Host's instead.
\* @type: ($machine, $outcome, $tlb) => Set($way);
RmmAstray(m, outcome, tlb) ==
    LET written == {granule \in Memory : Contents(outcome.next, granule) # Contents(m, granule)}
        unwritten == [outcome.next EXCEPT !.memory = m.memory]
    IN  UNION {{[via |-> tag,
                 outcome |-> [outcome EXCEPT !.next = WithContents(unwritten, page, Contents(@, granule))]] :
                   granule \in written, page \in HostPages(m)} : tag \in Hits(tlb, "EL2", RmmAsids)}

\* The Host reaches the RMM's own memory in place of its page. What a store does there is not followed.
\* @type: ($machine, $call, $tlb) => Set($way);
HostAstray(m, call, tlb) ==
    LET results == IF call.name = "HOST_READ" THEN [NoResults EXCEPT !.word = Public("rmm")] ELSE NoResults
    IN  {[via |-> tag, outcome |-> Done(results, m)] : tag \in Hits(tlb, "EL2", HostAsids)}

\* A Realm reaches the page of an ordinary VM that has its VMID.
\* @type: ($machine, $call, $tlb) => Set($way);
RealmAstray(m, call, tlb) ==
    LET rec == RecOf(m, call)
        word == [call.word EXCEPT !.owner = IF IsProtected(rec.stage2, call.ipa) THEN rec.rd ELSE Nobody]
    IN  UNION {{[via |-> tag,
                 outcome |-> IF call.name = "REALM_READ" THEN Done([NoResults EXCEPT !.word = Load(m, page, 0)], m)
                             ELSE Done(NoResults, Stored(m, page, 0, word))] :
                   page \in HostPages(m)} : tag \in Hits(tlb, "guest", {rec.stage2.vmid})}

(* The emulated TLBI PAALLOS of a transition empties every TLB before the RMM    *)
(* scrubs the granule, so no entry of the Host's is left to mislead it.          *)
\* @type: ($machine, $call, $outcome, $tlb) => Set($way);
Astray(m, call, outcome, tlb) ==
    IF tlb = {} \/ call.name \in Transitions THEN {}
    ELSE IF call.name \in {"HOST_READ", "HOST_WRITE"} THEN HostAstray(m, call, tlb)
    ELSE IF call.name \in {"REALM_READ", "REALM_WRITE"}
    THEN RealmAstray(m, call, tlb) \union (IF outcome.results.fault THEN RmmAstray(m, outcome, tlb) ELSE {})
    ELSE RmmAstray(m, outcome, tlb)
=============================================================================

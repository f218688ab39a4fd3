--------------------------------- MODULE Rmm ---------------------------------
(* RMM 1.0 with each command as one step. The Host, the Secure world and all  *)
(* Realms do whatever they can, in any order; the Host has a free CPU even    *)
(* while RECs run.                                                            *)
EXTENDS RmmState, Wishes

VARIABLES
    \* History: whether a refused call has ever changed the machine,
    \* @type: Bool;
    refusalChanged,
    \* whether a command has ever succeeded on part of a page, or beyond what it names,
    \* @type: Bool;
    tookPartOfPage,
    \* and which of a Realm's wishes a step has ever broken.
    \* @type: Set(Str);
    brokenWishes

vars == <<machine, script, promises, refusalChanged, tookPartOfPage, brokenWishes>>

Init == StateInit /\ refusalChanged = FALSE /\ tookPartOfPage = FALSE /\ brokenWishes = {}

\* @type: $call => Bool;
IsOutOfBounds(call) ==
    LET p == call.realmParams
        pas == {call.rd, call.rec, call.target, call.granule, call.buffer, p.root} \union Items(call.recParams.aux)
    IN
    \/ {call.ipa.offset, call.top.offset} \union {pa.offset : pa \in pas} # {0}
    \* Without its high bits it would be another granule's address, and without its high bits a VMID another Realm's.
    \/ call.name \notin OutsideNames /\ \E pa \in pas : pa.high > 0 /\ pa.granule # NoGranule
    \/ call.name = "REALM_CREATE" /\ p.vmid >= Platform.vmidCount
    \* The RMM would go on into whatever lies behind the buffer, the registers or the slots.
    \/ call.name = "ATTESTATION_TOKEN_CONTINUE" /\ ~(call.number >= 0 /\ call.size \in 0..(PageSize - call.number))
    \/ call.name = "MEASUREMENT_EXTEND" /\ call.size \notin 0..MaxExtension
    \/ call.name \in {"MEASUREMENT_READ", "MEASUREMENT_EXTEND"} /\ call.number \notin 0..LastSlot
    \* Hardware takes a Realm's roots for one aligned table that covers all its addresses.
    \/ /\ call.name = "REALM_CREATE"
       /\ ~StartsBlock(p.root.granule, p.roots) \/ Before(EntryStart(Page(0), p.level - 1, p.roots), PowerOfTwo(p.ipaBits))

\* RmmProof.tla keeps its history here. This says nothing, but is an action, as its replacement is.
\* @type: ($call, $outcome) => Bool;
NotedForProof(call, outcome) == FALSE => UNCHANGED refusalChanged

\* @type: ($call, $outcome) => Bool;
Step(call, outcome) ==
    /\ refusalChanged' = (refusalChanged \/ (outcome.failed # {} /\ outcome.next # machine))
    /\ tookPartOfPage' = (tookPartOfPage \/ (outcome.failed = {} /\ IsOutOfBounds(call)))
    /\ brokenWishes' = brokenWishes \union BrokenBy(machine, call, outcome, Pages)
    /\ NotedForProof(call, outcome)
    /\ IF script # <<>> THEN Scripted(call, outcome)
       ELSE UNCHANGED script /\ Apply(call, outcome) /\ Announce(Label(call, outcome))

\* The script comes first, and then every name is an action.
Actions == IF script # <<>> THEN {Head(script).name} ELSE Issued

\* @type: Str => Set($call);
Offered(name) == IF script # <<>> THEN {Head(script)} ELSE Moves(machine, name)

\* @type: $call => Set($call);
Completed(move) == IF script # <<>> THEN {move} ELSE WithAddresses(move)

\* @type: Str => Bool;
SomeCallNamed(name) ==
    \E move \in Offered(name) : \E call \in Completed(move) :
        \E outcome \in {Outcome(machine, call)} : Step(call, outcome)

\* Part of the contract; see Rulings.tla.
\* @type: $machine => Set($call);
AddedCalls(m) == {}

SomeAddedCall ==
    script = <<>> /\ \E call \in AddedCalls(machine) : \E outcome \in {Outcome(machine, call)} : Step(call, outcome)

Next == SomeAddedCall \/ \E name \in Actions : SomeCallNamed(name)
=============================================================================

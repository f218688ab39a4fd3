---------------------------- MODULE ArgumentWishes ----------------------------
(* A call carries its parameters, and a table entry has no bit for its address    *)
(* space. So no load would show that the RMM took what is not the Host's to give. *)
EXTENDS Calls

\* The answer to a call tells of the page that it reads, and so does the object that it makes.
\* @type: ($machine, $call) => Bool;
ReadsProtectedBuffer(m, call) == call.buffer # NoPa /\ ~call.fetched /\ ~Accessible(m, call.buffer, "ns")

\* Of a descriptor, only the address, MemAttr and S2AP are the Host's (A5.5.11). The rest say what it is, and in which address space.
\* @type: ($call, $machine) => Bool;
TakesReservedBits(call, next) ==
    LET stage2 == RealmOf(next, call).stage2
        entry == LeafWalk(next, stage2, call.ipa).entry
    IN  \/ entry.attributes % 4 # 0 \/ entry.attributes >= (IF stage2.lpa2 THEN 1024 ELSE 256)
        \/ entry.high >= 2 ^ ((IF stage2.lpa2 THEN 50 ELSE 48) - 42)

\* What a command copies or writes in a buffer, the loads do show.
\* @type: ($machine, $call, $machine) => Bool;
TakesWhatIsNotTheHosts(m, call, next) ==
    \/ call.name \in {"REALM_CREATE", "REC_CREATE", "REC_ENTER", "RMM_CONFIG_SET", "OP_MEM_DONATE"} /\ ReadsProtectedBuffer(m, call)
    \/ call.name = "RTT_MAP_UNPROTECTED" /\ TakesReservedBits(call, next)
=============================================================================

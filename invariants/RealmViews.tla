------------------------------ MODULE RealmViews ------------------------------
(* What the modules of Wishes share. A step leads from `m` to `next`.          *)
EXTENDS Calls

\* @type: ($machine, Int, $ipa) => Str;
RipasAt(m, rd, ipa) == LeafWalk(m, m.realms[rd].stage2, ipa).entry.ripas

\* @type: ($machine, Int, Set($ipa)) => Set($ipa);
ProtectedAmong(m, rd, ipas) == {ipa \in ipas : IsProtected(m.realms[rd].stage2, ipa)}

\* @type: ($ipa, $ipa, $ipa) => Bool;
IsWithin(ipa, base, top) == ~Before(ipa, base) /\ Before(ipa, top)

\* @type: ($machine, $machine) => Set(Int);
ActiveThroughout(m, next) == {rd \in DOMAIN m.realms \intersect DOMAIN next.realms : m.realms[rd].state # "NEW"}

\* @type: ($machine, $machine) => Set(Int);
RecsThroughout(m, next) == DOMAIN m.recs \intersect DOMAIN next.recs

\* Said by the Host's commands, so that a design's own Realm calls count too.
\* @type: ($call, Int) => Bool;
IsStepOf(call, rec) ==
    call.rec.granule = rec /\ call.name \notin {"REC_CREATE", "REC_DESTROY", "REC_ENTER", "RTT_SET_RIPAS", "PSCI_COMPLETE"}

\* A REC can outlive its Realm only where a safeguard is off.
\* @type: ($machine, $call) => Bool;
HasRealm(m, call) == RecOf(m, call).rd \in DOMAIN m.realms
=============================================================================

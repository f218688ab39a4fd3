------------------------------ MODULE RipasWishes ------------------------------
EXTENDS RealmViews

(* The Host may destroy a page at any time (A5.3.5). Any other change is one that a  *)
(* REC of that Realm has asked for, and a request advances only over pages that have *)
(* the RIPAS which it asks for, since the Realm is told how far it got (A5.4).       *)
\* @type: ($machine, $machine, Set($ipa)) => Bool;
ChangesRipasUnasked(m, next, ipas) ==
    /\ next.tables # m.tables \/ next.recs # m.recs
    /\ \E rd \in ActiveThroughout(m, next) : \E ipa \in ProtectedAmong(m, rd, ipas) :
          LET old == RipasAt(m, rd, ipa)
              new == RipasAt(next, rd, ipa)
              askers == {g \in RecsThroughout(m, next) :
                            m.recs[g].rd = rd /\ IsWithin(ipa, m.recs[g].request.next, m.recs[g].request.top)}
          IN  \/ /\ next.tables # m.tables /\ new \notin {old, "DESTROYED"}
                 /\ ~\E g \in askers : m.recs[g].request.ripas = new /\ (old = "DESTROYED" => m.recs[g].request.consent \/ (IsRmm2 /\ new = "EMPTY"))
              \/ \E g \in askers : Before(ipa, next.recs[g].request.next) /\ new # m.recs[g].request.ripas

(* A Realm is told the RIPAS that its pages have, and no more progress than its request has made. *)
(* It is told of a rejection only where the Host has declined to provide memory, and then always. *)
\* @type: ($machine, $call, $results, Set($ipa)) => Bool;
MisstatesRipas(m, call, results, ipas) ==
    \/ /\ call.name = "IPA_STATE_GET" /\ HasRealm(m, call)
       /\ \E ipa \in ipas : IsWithin(ipa, call.ipa, results.top) /\ RipasAt(m, RecOf(m, call).rd, ipa) # results.ripas
    \/ /\ call.name = "REC_ENTER" /\ results.runs /\ RecOf(m, call).request # NoRequest
       /\ LET request == RecOf(m, call).request IN
          \/ results.base # request.next
          \/ (results.response = "REJECT") # (call.entry.reject /\ request.ripas = "RAM" /\ request.next # request.top)
=============================================================================

------------------------------- MODULE Arguments -------------------------------
(* All that the proofs at every size assume of a call's arguments. *)
EXTENDS RmmInduction

TakeRange == {"RTT_INIT_RIPAS", "RTT_SET_RIPAS", "IPA_STATE_SET", "IPA_STATE_GET"}
TakeIpa ==
    TakeRange \union {"RTT_CREATE", "RTT_DESTROY", "RTT_FOLD", "RTT_READ_ENTRY", "RTT_MAP_UNPROTECTED",
                      "RTT_UNMAP_UNPROTECTED", "DATA_CREATE", "DATA_CREATE_UNKNOWN", "DATA_DESTROY", "REALM_READ",
                      "REALM_WRITE", "REALM_ABORT", "REALM_CONFIG", "HOST_CALL", "ATTESTATION_TOKEN_CONTINUE"}

(* The Host's words are nobody's secret, and only a running REC makes a Realm's *)
(* calls. Numbers are unsigned where the interface has them so.                 *)
\* @type: $call => Bool;
IsCall(call) ==
    /\ call.name \in TakeIpa => IsIpa(call.ipa)
    /\ call.name \in TakeRange => IsIpa(call.top)
    /\ Len(call.recParams.aux) <= 16
    /\ ~call.fetched /\ call.realmParams.vmid >= 0 /\ ArePublic(Values(call.realmParams.config))
    /\ IF call.name \in RealmNames \union ProcessorNames THEN call.rec.granule \in RunningRecs(machine)
       ELSE ArePublic({call.word} \union Values(call.words))
=============================================================================

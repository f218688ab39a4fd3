--------------------------------- MODULE Rmm ---------------------------------
(* RMM 1.0 with each command as one step. The Host, the Secure world and all  *)
(* Realms do whatever they can, in any order; the Host has a free CPU even    *)
(* while RECs run.                                                            *)
EXTENDS RmmInvariants

CONSTANTS
    \* Calls that nobody makes. Only the searches for the longest attacks leave any out.
    \* @type: Set(Str);
    Omitted,
    (* FALSE skips a call when one argument alone gets it refused, by the      *)
    (* command's own condition. Such a call changes nothing, which the checks  *)
    (* with TRUE confirm; it saves nine tenths of the time.                    *)
    \* @type: Bool;
    EveryArgument

VARIABLE
    \* History: whether a refused call has ever changed the machine.
    \* @type: Bool;
    refusalChanged

vars == <<machine, script, promises, refusalChanged>>

Init == StateInit /\ refusalChanged = FALSE

\* @type: $call => Bool;
Issue(call) ==
    call.name \notin Omitted /\ \E outcome \in {Outcome(machine, call)} :
        /\ Apply(call, outcome)
        /\ refusalChanged' = (refusalChanged \/ (outcome.failed # {} /\ outcome.next # machine))
        /\ UNCHANGED script
        /\ Announce(Label(call, outcome))

\* @type: ($pa => Set($failure)) => Set($pa);
Tried(Failures(_)) == {pa \in Pas : EveryArgument \/ Failures(pa) = {}}

Rds == Tried(LAMBDA pa : RdFailures(machine, pa, "RD"))
Recs == Tried(LAMBDA pa : RecFailures(machine, pa, "REC"))
Unused == Tried(LAMBDA pa : RttFailures(machine, pa))
NewData == Tried(LAMBDA pa : DataFailures(machine, pa))
Sources == Tried(LAMBDA pa : SourceFailures(machine, pa))
Buffers == Tried(LAMBDA pa : BufferFailures(machine, [NoCall EXCEPT !.buffer = pa]))

\* @type: (Str, $pa) => $call;
OnRealm(name, rd) == [NoCall EXCEPT !.name = name, !.rd = rd]

VERSION == \E n \in {Rmi10, Rmi10 + 1} : Issue([Named("VERSION") EXCEPT !.number = n])
FEATURES == \E n \in {0, 1} : Issue([Named("FEATURES") EXCEPT !.number = n])

GRANULE_DELEGATE == \E g \in Pas : Issue([Named("GRANULE_DELEGATE") EXCEPT !.granule = g])
GRANULE_UNDELEGATE == \E g \in Pas : Issue([Named("GRANULE_UNDELEGATE") EXCEPT !.granule = g])

REALM_CREATE ==
    \E rd \in Unused, buffer \in Buffers, root \in Unused, params \in RealmParams :
        Issue([OnRealm("REALM_CREATE", rd) EXCEPT !.buffer = buffer,
                                                  !.realmParams = [params EXCEPT !.root = root]])
REALM_ACTIVATE == \E rd \in Rds : Issue(OnRealm("REALM_ACTIVATE", rd))
REALM_DESTROY == \E rd \in Rds : Issue(OnRealm("REALM_DESTROY", rd))

REC_AUX_COUNT == \E rd \in Rds : Issue(OnRealm("REC_AUX_COUNT", rd))
REC_CREATE ==
    \E rd \in Rds, rec \in Unused, buffer \in Buffers, params \in RecParams :
        \E aux \in [1..params.auxCount -> Unused] :
            Issue([OnRealm("REC_CREATE", rd) EXCEPT !.rec = rec, !.buffer = buffer,
                                                    !.recParams = [params EXCEPT !.aux = aux]])
REC_DESTROY == \E rec \in Recs : Issue([Named("REC_DESTROY") EXCEPT !.rec = rec])
REC_ENTER ==
    \E rec \in Recs, run \in Buffers, flags \in EntryFlags :
        Issue([Named("REC_ENTER") EXCEPT !.rec = rec, !.buffer = run, !.entry = flags])

RTT_CREATE ==
    \E rd \in Rds, rtt \in Unused, ipa \in Ipas, level \in Levels :
        Issue([OnRealm("RTT_CREATE", rd) EXCEPT !.granule = rtt, !.ipa = ipa, !.level = level])
RTT_DESTROY ==
    \E rd \in Rds, ipa \in Ipas, level \in Levels :
        Issue([OnRealm("RTT_DESTROY", rd) EXCEPT !.ipa = ipa, !.level = level])
RTT_READ_ENTRY ==
    \E rd \in Rds, ipa \in Ipas, level \in Levels :
        Issue([OnRealm("RTT_READ_ENTRY", rd) EXCEPT !.ipa = ipa, !.level = level])
RTT_INIT_RIPAS ==
    \E rd \in Rds, base \in Ipas, top \in Ipas :
        Issue([OnRealm("RTT_INIT_RIPAS", rd) EXCEPT !.ipa = base, !.top = top])
RTT_SET_RIPAS ==
    \E rd \in Rds, rec \in Recs, base \in Ipas, top \in Ipas :
        Issue([OnRealm("RTT_SET_RIPAS", rd) EXCEPT !.rec = rec, !.ipa = base, !.top = top])

DATA_CREATE ==
    \E rd \in Rds, data \in NewData, ipa \in Ipas, src \in Sources :
        Issue([OnRealm("DATA_CREATE", rd) EXCEPT !.granule = data, !.ipa = ipa, !.buffer = src,
                                                 !.flags = 1])
DATA_CREATE_UNKNOWN ==
    \E rd \in Rds, data \in NewData, ipa \in Ipas :
        Issue([OnRealm("DATA_CREATE_UNKNOWN", rd) EXCEPT !.granule = data, !.ipa = ipa])
DATA_DESTROY == \E rd \in Rds, ipa \in Ipas : Issue([OnRealm("DATA_DESTROY", rd) EXCEPT !.ipa = ipa])

HostOrSecureStep == \E call \in HostAndSecureCalls : Issue(call)
RealmStep == \E rec \in RunningRecs(machine), call \in RealmCalls : Issue([call EXCEPT !.rec = Pa(rec)])

FreeStep ==
    \/ VERSION \/ FEATURES \/ GRANULE_DELEGATE \/ GRANULE_UNDELEGATE
    \/ REALM_CREATE \/ REALM_ACTIVATE \/ REALM_DESTROY
    \/ REC_AUX_COUNT \/ REC_CREATE \/ REC_DESTROY \/ REC_ENTER
    \/ RTT_CREATE \/ RTT_DESTROY \/ RTT_READ_ENTRY \/ RTT_INIT_RIPAS \/ RTT_SET_RIPAS
    \/ DATA_CREATE \/ DATA_CREATE_UNKNOWN \/ DATA_DESTROY
    \/ HostOrSecureStep \/ RealmStep

Next == (UNCHANGED refusalChanged /\ SetUp) \/ (script = <<>> /\ FreeStep)
=============================================================================

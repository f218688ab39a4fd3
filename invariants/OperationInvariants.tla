-------------------------- MODULE OperationInvariants -------------------------
(* Of operations that are half done, for `rmm2` and `rmm2-locks`. *)
EXTENDS Rmm2State, RmmInvariants

\* The Host can get back every granule that it has donated: an operation has it, or an object that exists.
Stranded ==
    {[action |-> "STRANDED", args |-> Given([NoCall EXCEPT !.granule = Pa(g)], NoCall)] :
        g \in {each \in DOMAIN machine.states :
                  /\ machine.states[each] = "INTERNAL"
                  /\ ~(/\ each \in DOMAIN rmm.loans
                       /\ LET loan == rmm.loans[each] IN
                          IF loan.handle # "" THEN loan.handle \in DOMAIN rmm.operations
                          ELSE IF loan.object = NoGranule THEN rmm.active
                          ELSE loan.object \in DOMAIN machine.realms \union DOMAIN machine.recs)}}
DonationsComeBack == Stranded = {}

\* Nobody can read what an operation is building on, or what was donated. A Realm's data may be there.
Exposures ==
    LET private == DOMAIN rmm.loans \union UNION {operation.takes : operation \in Values(rmm.operations)} IN
    {observation \in OutsideObservations : observation.args.granule.granule \in private}
    \union UNION {{[action |-> "REALM_READ", args |-> Reading(rec, ipa), realm |-> machine.recs[rec].rd, promised |-> AnyWord,
                    word |-> Load(machine, MappedPa(entry, ipa).granule, 0)] :
                      entry \in {each \in Translations(machine, machine.recs[rec].stage2, ipa, "load") :
                                    MappedPa(each, ipa).granule \in private}} :
                  rec \in RunningRecs(machine), ipa \in Pages}
HalfDoneIsHidden == Exposures = {}
===============================================================================

---------------------------- MODULE Rmm2Invariants ----------------------------
(* For `rmm2`, in addition to those of `rmm`. *)
EXTENDS Rmm2, SequentialInvariants

\* A DELEGATED granule is not zero, but nobody sees it before it has been wiped.
NeverSeenUnwiped == "wiping" \notin brokenWishes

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

\* Where a Realm's measurement has a page, the Realm would find that page at its activation, or no RAM.
Substitutions ==
    UNION {{[action |-> "SUBSTITUTED", args |-> Given([NoCall EXCEPT !.rd = Pa(rd), !.ipa = ipa], NoCall),
             promised |-> loaded[rd][ipa], word |-> AsItStands(machine, rd, ipa)] :
               ipa \in {each \in DOMAIN loaded[rd] : AsItStands(machine, rd, each) \notin {NoRam, loaded[rd][each]}}} :
           rd \in DOMAIN loaded}
MeasuredPagesStay == Substitutions = {}
===============================================================================

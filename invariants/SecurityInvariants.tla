--------------------------- MODULE SecurityInvariants ---------------------------
(* `rmm` against the ideal machine, and against itself with other secrets.       *)
EXTENDS SideBySide

\* Everything that anybody can read in a machine: Realm `by`, or Nobody for those outside.
\* @typeAlias: sight = { action: Str, args: $call, by: Int, word: $word };
\* @type: $machine => Set($sight);
Sights(m) ==
    LET \* @type: (Str, $call, Int, $word) => $sight;
        Sight(action, args, by, word) == [action |-> action, args |-> args, by |-> by, word |-> word]
        OfRec(granule) ==
            LET rec == m.recs[granule]
                call == [NoCall EXCEPT !.rec = Pa(granule)]
            IN  {Sight("REGISTER", call, rec.rd, rec.register.word)}
                \union UNION {{Sight("REALM_READ", [call EXCEPT !.ipa = ipa], rec.rd,
                                     Load(m, MappedPa(entry, ipa).granule, 0)) :
                                  entry \in Translations(m, rec.stage2, ipa, "load")} : ipa \in Pages}
    IN  {Sight("HOST_READ", [NoCall EXCEPT !.granule = pa], Nobody, Load(m, pa.granule, 0)) :
            pa \in {a \in Pas : a.offset = 0 /\ (Accessible(m, a, "ns") \/ Accessible(m, a, "secure"))}}
        \union UNION {OfRec(granule) : granule \in RunningRecs(m)}

\* @type: $sight => Set($word);
IdealWords(sight) ==
    CASE sight.action = "HOST_READ" -> {Outside(ideal, sight.args.granule.granule)}
      [] sight.action = "REGISTER" ->
            LET rec == ideal.recs[sight.args.rec.granule] IN When(rec.on, rec.register)
      [] sight.action = "REALM_READ" -> Loadable(ideal, sight.by, sight.args.ipa)

\* @type: Set($sight) => Set($sight);
Told(sights) == {[sight EXCEPT !.args = Given(@, NoCall)] : sight \in sights}

\* The mapping is the identity on what can be read: each word is the ideal machine's.
Unideal == Told({sight \in Sights(machine) : sight.word \notin IdealWords(sight)})
RefinesIdeal == Unideal = {} /\ ~misled

(* With equal choices by the attackers and equal declassified words, the        *)
(* attackers get the same answers and can read the same, whatever the secrets.  *)
\* @type: $machine => Set($sight);
AttackersSee(m) == {sight \in Sights(m) : sight.by # victim}
Telltales == Told((AttackersSee(machine) \ AttackersSee(twin)) \union (AttackersSee(twin) \ AttackersSee(machine)))
NonInterference == ~answersDiffered /\ Telltales = {}
=============================================================================

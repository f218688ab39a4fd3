-------------------------------- MODULE Wishes --------------------------------
(* What a Realm has beside its data: its RIPAS, its power state, its registers   *)
(* and its measurements. No step may change them against its wishes, or misstate *)
(* them to it, or take for the Host's argument what is not the Host's.           *)
EXTENDS RipasWishes, PowerWishes, RegisterWishes, MeasurementWishes, ArgumentWishes

\* @type: ($machine, $call, $outcome, Set($ipa)) => Set(Str);
BrokenBy(m, call, outcome, ipas) ==
    LET next == outcome.next IN
    (IF outcome.failed # {} THEN {}
     ELSE When(MisstatesRipas(m, call, outcome.results, ipas), "RIPAS") \union When(MisstatesPower(m, call, outcome), "power")
          \union When(MisstatesMeasurement(m, call, outcome, ipas) \/ GivesTokenUnasked(m, call, outcome.results), "measurement")
          \union When(ShowsUnasked(m, call, outcome.results), "registers") \union When(Misrecords(m, call, next), "records")
          \union When(TakesWhatIsNotTheHosts(m, call, next), "arguments"))
    \union
    (IF next = m THEN {}
     ELSE When(ChangesRipasUnasked(m, next, ipas), "RIPAS") \union When(ChangesPowerUnasked(m, call, next), "power")
          \union When(GivesUnmeasured(m, call, next, ipas), "measurement")
          \union When(ChangesRegistersUnasked(m, call, next), "registers"))
=============================================================================

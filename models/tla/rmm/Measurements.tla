----------------------------- MODULE Measurements -----------------------------
(* A measurement is the history of what was measured, not its hash. Firmware   *)
(* must give equal histories equal digests, and different ones different.      *)
EXTENDS Hardware, Addresses, Toolkit

(* RIPAS is measured entry by entry, so how a range was split into calls must   *)
(* not show. The latest run of entries is therefore kept apart from `history`.  *)
\* @typeAlias: measurement = { history: Str, base: $ipa, top: $ipa, level: Int };
\* @type: $measurement;
Unmeasured == [history |-> "", base |-> NoIpa, top |-> NoIpa, level |-> Blank]

\* A history that covers a word which the interface leaves open.
UnknownHistory == Unspecified.value

\* Histories grow without end, so a search with no limit on its depth keeps none.
\* @type: (Str, a) => Str;
Followed(history, item) ==
    IF history = UnknownHistory \/ ~Platform.measuring THEN history
    ELSE Digest([history |-> history, item |-> item])

\* @type: $measurement => Str;
HistoryOf(measurement) ==
    IF measurement.level = Blank THEN measurement.history
    ELSE Followed(measurement.history, [measurement EXCEPT !.history = ""])

\* @type: ($measurement, a) => $measurement;
Measured(measurement, item) == [Unmeasured EXCEPT !.history = Followed(HistoryOf(measurement), item)]

\* @type: ($measurement, $ipa, $ipa, Int) => $measurement;
WithRange(measurement, base, top, level) ==
    IF ~Platform.measuring \/ measurement.history = UnknownHistory THEN measurement
    ELSE IF measurement.top = base /\ measurement.level = level THEN [measurement EXCEPT !.top = top]
    ELSE [history |-> HistoryOf(measurement), base |-> base, top |-> top, level |-> level]

\* @type: (Int -> $word) => (Int -> Str);
Unlabelled(words) == TLCEval([offset \in DOMAIN words |-> words[offset].value])

\* @type: ($measurement, $ipa, Int, Int -> $word) => $measurement;
WithPage(measurement, ipa, flags, words) ==
    LET contents == IF flags = 1 THEN Unlabelled(words) ELSE Empty IN
    IF Platform.measuring /\ Unspecified.value \in Values(contents)
    THEN [Unmeasured EXCEPT !.history = UnknownHistory]
    ELSE Measured(measurement, [ipa |-> ipa, flags |-> flags, contents |-> contents])
=============================================================================

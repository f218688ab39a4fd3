--------------------------- MODULE InitialMeasurement ---------------------------
(* The bytes that make a Realm's initial measurement (A7.1.1). A digest is eight *)
(* words, or is Empty once it covers something that the log does not show.       *)
EXTENDS Readings

\* The call with the measured part of its parameters, in `words` (B4.3.9.4, B4.3.12.4).
\* @type: ($machine, $call) => $call;
WithMeasuredParams(m, call) ==
    LET \* @type: Str => (Int -> $word);
        Field(field) == Interface.offsets[field] :> Public(Low(Item(m, call, field, 0), WidthOf(call, field), FALSE))
        first == Interface.offsets["rec_gprs"]
        registers == TLCEval([at \in {first + 8 * n : n \in 0..7} |-> Load(m, call.buffer.granule, at)])
    IN  IF ~call.fetched THEN call
        ELSE IF call.name = "REALM_CREATE"
        THEN [call EXCEPT !.words = Field("realm_flags") @@ Field("s2sz") @@ Field("sve_vl") @@ Field("num_bps")
                                    @@ Field("num_wps") @@ Field("pmu_num_ctrs") @@ Field("hash")]
        ELSE IF call.name = "REC_CREATE" THEN [call EXCEPT !.words = Field("rec_flags") @@ Field("pc") @@ registers]
        ELSE call

\* @type: (Int, Int -> Str) => (Int -> Str);
DigestAt(first, digest) == TLCEval([at \in {first + 8 * n : n \in DOMAIN digest} |-> digest[(at - first) \div 8]])

DescriptorSize == 256

\* Every descriptor has its type, its length and the measurement so far (C1.11 to C1.13).
\* @type: (Int, Int -> Str, Int, Int -> Str) => (Int -> Str);
Extended(algorithm, digest, type, fields) ==
    IF DOMAIN digest = {} THEN Empty
    ELSE Sha(algorithm, DescriptorSize,
             (0 :> NumberWord(type)) @@ (8 :> NumberWord(DescriptorSize)) @@ DigestAt(16, digest) @@ fields)

\* B4.3.18.4: a descriptor for each entry. Halving keeps the recursion shallow.
RECURSIVE WithEntriesMeasured(_, _, _, _, _, _)
\* @type: (Int, Int -> Str, $ipa, Int, Int, Int) => (Int -> Str);
WithEntriesMeasured(algorithm, digest, ipa, level, from, to) ==
    LET middle == (from + to) \div 2 IN
    IF to = from + 1
    THEN Extended(algorithm, digest, 2,
                  (80 :> IpaWord(EntryStart(ipa, level, from))) @@ (88 :> IpaWord(EntryStart(ipa, level, to))))
    ELSE CHOOSE whole \in {WithEntriesMeasured(algorithm, half, ipa, level, cut, to) :
                              half \in {WithEntriesMeasured(algorithm, digest, ipa, level, from, middle)}, cut \in {middle}} : TRUE

\* By RD, after a call that has succeeded.
\* @type: (Int -> (Int -> Str), $machine, $call, $machine) => (Int -> (Int -> Str));
DigestsAfter(digests, m, call, next) ==
    LET rd == call.rd.granule
        digest == Get(digests, rd, Empty)
        algorithm == IF call.name = "REALM_CREATE" THEN call.realmParams.hash ELSE RealmOf(m, call).hash
        content == Sha(algorithm, PageSize, Unlabelled(call.words))
        place == (80 :> IpaWord(call.ipa)) @@ (88 :> NumberWord(call.flags))
        \* A log that has no word of a page may have left its contents out.
        isShown == DOMAIN content # {} /\ (DOMAIN call.words # {} \/ Interface.keepsRegisters)
        walk == WalkFor(m, call)
    IN
    CASE call.name = "REALM_CREATE" -> Put(digests, rd, IF MeasuresParams(call) THEN content ELSE PutAll(Empty, 0..7, Zero.value))
      [] call.name = "REALM_DESTROY" -> Drop(digests, rd)
      [] call.name = "REC_CREATE" /\ call.recParams.runnable ->
            Put(digests, rd, IF DOMAIN content = {} THEN Empty ELSE Extended(algorithm, digest, 1, DigestAt(80, content)))
      \* B4.3.1.4
      [] call.name = "DATA_CREATE" ->
            Put(digests, rd, IF call.latitude = "spare bits" \/ (call.flags = 1 /\ ~isShown) THEN Empty
                             ELSE Extended(algorithm, digest, 0,
                                           IF call.flags = 1 THEN place @@ DigestAt(96, content) ELSE place))
      [] call.name = "RTT_INIT_RIPAS" /\ ~IsRmm2 ->
            Put(digests, rd, WithEntriesMeasured(algorithm, digest, call.ipa, walk.level, walk.index, InitEnd(m, call, walk)))
      \* What a design's own command measures has no bytes here.
      [] OTHER ->
            IF rd \in DOMAIN m.realms \intersect DOMAIN next.realms /\ next.realms[rd].initial # m.realms[rd].initial
            THEN Drop(digests, rd) ELSE digests
=============================================================================

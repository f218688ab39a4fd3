-------------------------------- MODULE Wipes --------------------------------
(* `rmm` wipes with zeros, but a firmware may leave anything from which the old *)
(* contents cannot be told (A2.2.4).                                            *)
EXTENDS Readings

\* The offsets of a granule that may still have what a wipe left, and the words that have been seen or put there since.
\* @typeAlias: wiped = { spans: Set(<<Int, Int>>), known: Int -> Str };
\* What a wipe left of those words.
\* @typeAlias: remnant = { of: Set(Str), word: Str };
(* `had` has the words of each granule since its delegation, and `objects` those that were the *)
(* RMM's own. `left` has the last few remnants at each address, unless they were zero.         *)
\* @typeAlias: wipes = { open: Int -> $wiped, had: Int -> Set(Str), objects: Set(Int), left: $pa -> Seq($remnant) };
\* @type: $wipes;
NoWipes == [open |-> Empty, had |-> Empty, objects |-> {}, left |-> Empty]

\* @type: Set(<<Int, Int>>) => $wiped;
Over(spans) == [spans |-> spans, known |-> Empty]

\* @type: (Int, Int) => <<Int, Int>>;
Between(from, to) == <<from, to>>

\* Of the words that a Realm has overwritten, so many are remembered for each granule.
MaxOverwritten == 1024

\* Where an access that did not fault has gone.
\* @type: ($machine, $call) => $pa;
Reached(m, call) ==
    IF call.name \in {"HOST_READ", "HOST_WRITE"} THEN call.granule
    ELSE MappedPa(LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry, call.ipa)

\* @type: ($wipes, Int, Set(Int), Str) => $wipes;
Knowing(wipes, granule, offsets, word) ==
    IF granule \notin DOMAIN wipes.open THEN wipes
    ELSE [wipes EXCEPT !.open = Put(@, granule, [@[granule] EXCEPT !.known = PutAll(@, offsets, word)])]

\* The model has any other word itself.
\* @type: ($wipes, $pa, $word) => $wipes;
Written(wipes, pa, word) == IF word.value = Zero.value THEN Knowing(wipes, pa.granule, {pa.offset}, word.value) ELSE wipes

\* @type: ($wipes, Int, Set(Str)) => $wipes;
Having(wipes, granule, words) ==
    [wipes EXCEPT !.had = PutUnless(@, granule, Get(@, granule, {}) \union (words \ {Zero.value}), {})]

\* A record replaces the second half of the run page. That of a host call shows a block which may be as a wipe left it.
\* @type: ($wipes, Int, Bool) => $wipes;
WithRecordWiped(wipes, run, showsWiped) ==
    LET wiped == Get(wipes.open, run, Over({}))
        entry == {Between(0, Platform.exitOffset) : span \in {each \in wiped.spans : each[1] = 0}}
        Field(name, words) == When(showsWiped, Between(Interface.offsets[name], Interface.offsets[name] + 8 * words))
        spans == entry \union Field("exit_gprs", 31) \union Field("imm", 1)
        known == DropAll(wiped.known, {at \in DOMAIN wiped.known : at >= Platform.exitOffset})
    IN  [wipes EXCEPT !.open = IF spans = {} THEN Drop(@, run) ELSE Put(@, run, [spans |-> spans, known |-> known])]

\* After a call that has succeeded. `registers` are those of its REC.
\* @type: ($wipes, $machine, $call, $outcome, Set(Str)) => $wipes;
WipesAfter(wipes, m, call, outcome, registers) ==
    LET results == outcome.results
        granule == call.granule.granule
        WordsOf(g) == Values(Unlabelled(Contents(m, g)))
        rec == RecOf(m, call)
        block == LeafWalk(m, rec.stage2, rec.pending.block).entry
        reply == MappedPa(block, rec.pending.block)
        reached == Reached(m, call)
    IN
    IF results.exit # ""
    THEN IF results.exitLost THEN wipes
         ELSE WithRecordWiped(wipes, IF call.name = "REC_ENTER" THEN call.buffer.granule ELSE rec.run,
                              results.exit = "HOST_CALL" /\ reached.granule \in DOMAIN wipes.open)
    ELSE
    CASE call.name \in {"GRANULE_UNDELEGATE", "DATA_CREATE_UNKNOWN"} ->
            [wipes EXCEPT !.open = PutAll(@, BlockAt(call.granule, call), Over({Between(0, PageSize)}))]
      [] call.name = "GRANULE_DELEGATE" ->
            Having([wipes EXCEPT !.open = Drop(@, granule), !.had = Drop(@, granule), !.objects = @ \ {granule}],
                   granule, WordsOf(granule))
      [] call.name = "DATA_CREATE" /\ call.buffer.granule \in DOMAIN wipes.open ->
            [wipes EXCEPT !.open = Put(@, granule, @[call.buffer.granule])]
      [] call.name = "DATA_DESTROY" ->
            LET pages == BlockAt(results.granule, call) IN
            [wipes EXCEPT !.had = TLCEval([g \in {n \in pages : n \in DOMAIN m.memory} |-> Get(@, g, {}) \union WordsOf(g)]) @@ @,
                          !.open = IF call.size > 1 THEN DropAll(@, pages) ELSE Drop(@, results.granule.granule)]
      [] call.name \in {"RTT_DESTROY", "RTT_FOLD"} -> [wipes EXCEPT !.objects = @ \union {results.granule.granule}]
      [] call.name \in {"PDEV_DESTROY", "VDEV_DESTROY"} -> [wipes EXCEPT !.objects = @ \union {granule}]
      [] call.name = "REALM_DESTROY" ->
            [Having(wipes, call.rd.granule, Values(Unlabelled(RealmOf(m, call).config))) EXCEPT
                !.objects = @ \union {call.rd.granule} \union Roots(Stage2(m, call))]
      [] call.name = "REC_DESTROY" ->
            [Having(wipes, call.rec.granule, registers \union Values(rec.starts)) EXCEPT
                !.objects = @ \union {call.rec.granule} \union Items(rec.aux)]
      [] call.name = "HOST_WRITE" /\ ~results.fault -> Written(wipes, call.granule, call.word)
      [] call.name = "REALM_WRITE" /\ ~results.fault ->
            Written(IF Cardinality(Get(wipes.had, reached.granule, {})) >= MaxOverwritten THEN wipes
                    ELSE Having(wipes, reached.granule, {Load(m, reached.granule, reached.offset).value}), reached, call.word)
      [] call.name = "REALM_CONFIG" -> [wipes EXCEPT !.open = Drop(@, reached.granule)]
      [] call.name = "REC_ENTER" /\ rec.pending.name = "HOST_CALL" /\ IsRam(block) ->
            Knowing(wipes, reply.granule, {reply.offset + 8 * n : n \in Platform.hostCallWords}, Zero.value)
      [] OTHER -> wipes

\* @type: ($wipes, $pa, Str) => Seq($remnant);
RemnantsWith(wipes, pa, word) ==
    LET earlier == Get(wipes.left, pa, <<>>) IN
    Append(IF Len(earlier) < 4 THEN earlier ELSE Tail(earlier), [of |-> Get(wipes.had, pa.granule, {}), word |-> word])

\* @type: ($wipes, $pa, Str) => $wipes;
Seeing(wipes, pa, word) ==
    IF pa.granule \notin DOMAIN wipes.open \/ pa.offset \in DOMAIN wipes.open[pa.granule].known THEN wipes
    ELSE [Knowing(wipes, pa.granule, {pa.offset}, word) EXCEPT !.left = Put(@, pa, RemnantsWith(wipes, pa, word))]

\* Two contents have each left their own word twice, in an order that no counter has: A, B, B, A.
\* @type: Seq($remnant) => Bool;
TellApart(last) ==
    Len(last) = 4 /\ last[1] = last[4] /\ last[2] = last[3] /\ last[1].of # last[2].of /\ last[1].word # last[2].word

\* A firmware whose wipes are not zeros may have left anything in the parameters of this call.
\* @type: ($wipes, $call) => Bool;
MayReadRemnants(wipes, call) == wipes.left # Empty /\ call.buffer.granule \in DOMAIN wipes.open
                                /\ \E span \in wipes.open[call.buffer.granule].spans : span[1] = 0

\* The RMM's own objects have small numbers and addresses in them. A fill has equal halves, or is random.
\* @type: Str => Bool;
LooksLikeAnObject(word) ==
    /\ Bits(word, 0, 16) # Bits(word, 32, 16) \/ Bits(word, 16, 16) # Bits(word, 48, 16)
    /\ \/ Bits(word, 40, 24) = 0 \/ Bits(word, 32, 16) = 0 \/ IsMemory([AsPa(word) EXCEPT !.high = @ % 64])
       \* A pointer, in either half of the RMM's address space.
       \/ Bits(word, 48, 16) \in {0, 65535} /\ Bits(word, 0, 2) = 0

\* For a read of which the model has zero. `secrets` are the Realms' words outside memory.
\* @type: ($wipes, $machine, $call, Str, Set(Str)) => Bool;
MayBeWiped(wipes, m, call, word, secrets) ==
    /\ IsKnown(word) /\ word # Zero.value
    /\ call.name = "REALM_READ" => IsUsable(LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry)
    /\ LET pa == Reached(m, call)
           wiped == Get(wipes.open, pa.granule, Over({}))
           inRealms == UNION {Values(Unlabelled(m.memory[g])) : g \in {each \in DOMAIN m.memory : StateOf(m, each) = "DATA"}}
       IN  /\ \E span \in wiped.spans : span[1] <= pa.offset /\ pa.offset < span[2]
           /\ IF pa.offset \in DOMAIN wiped.known THEN wiped.known[pa.offset] = word
              ELSE /\ \A old \in Get(wipes.had, pa.granule, {}) : ~Recalls(word, old)
                   /\ word \notin secrets \union inRealms \union UNION Values(wipes.had)
                   /\ ~TellApart(RemnantsWith(wipes, pa, word))
                   /\ pa.granule \in wipes.objects => ~LooksLikeAnObject(word)
=============================================================================

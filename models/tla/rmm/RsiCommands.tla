------------------------------ MODULE RsiCommands ------------------------------
(* The Realm Services Interface, called by the running REC `call.rec`.          *)
EXTENDS Exits

\* @type: (Bool, Str) => Set($failure);
Rsi(holds, name) == Fails(holds, name, "RSI_ERROR_INPUT", 0)

\* @type: $call => $results;
Answered(call) == [Resumed EXCEPT !.answers = call.name, !.status = "SUCCESS"]

\* B5.3.10, B2
\* @type: ($machine, $call) => $outcome;
RsiVersion(m, call) ==
    Refused(m, Rsi(call.number # Rmi10, "version"), [Answered(call) EXCEPT !.lowest = Rmi10, !.highest = Rmi10])

\* B5.3.3
\* @type: ($machine, $call) => $outcome;
RsiFeatures(m, call) == Done([Answered(call) EXCEPT !.features = "0x0"], m)

-------------------------------------------------------------------------------
\* Slot 0 is the initial measurement.

LastSlot == 4
MaxExtension == 64

\* B5.3.8
\* @type: ($machine, $call) => $outcome;
MeasurementRead(m, call) ==
    LET realm == CallingRealm(m, call)
        history == IF call.number = 0 THEN HistoryOf(realm.initial) ELSE Get(realm.extended, call.number, "")
    IN  Otherwise(m, Rsi(call.number \notin 0..LastSlot, "index_bound"),
                  Done([Answered(call) EXCEPT !.history = history], m))

\* B5.3.7
\* @type: ($machine, $call) => $outcome;
MeasurementExtend(m, call) ==
    LET realm == CallingRealm(m, call)
        item == [hash |-> realm.hash, size |-> call.size, data |-> Unlabelled(call.words)]
        extended == IF call.number = 0 THEN [realm EXCEPT !.initial = Measured(@, item)]
                    ELSE [realm EXCEPT !.extended = PutUnless(@, call.number,
                                                              Followed(Get(@, call.number, ""), item), "")]
        first == IF On("initial_slot_is_read_only") THEN 1 ELSE 0
    IN  Otherwise(m, Rsi(call.number \notin first..LastSlot, "index_bound")
                     \union Rsi(call.size \notin 0..MaxExtension, "size_bound"),
                  Done(Answered(call), WithRealm(m, RecOf(m, call).rd, extended)))

-------------------------------------------------------------------------------
\* Commands with a buffer in the Realm's memory, which the RMM finds by its own walk

PageSize == 4096

\* @type: ($machine, $call, Int) => Set($failure);
AddrFailures(m, call, alignment) ==
    Rsi(call.ipa.offset % alignment # 0, "addr_align")
    \union Rsi(~IsProtected(RecOf(m, call).stage2, call.ipa), "addr_bound")

\* After an exit for an absent page, the Realm makes its call again.
\* A5.2.9
\* @type: ($machine, $call, Set($failure), $pa => $outcome) => $outcome;
OnBuffer(m, call, failed, Use(_)) ==
    LET walk == LeafWalk(m, RecOf(m, call).stage2, call.ipa) IN
    Otherwise(m, Then(failed, Rsi(walk.entry.ripas \in {"EMPTY", "DEV"}, "addr_ripas")),
              IF IsRam(walk.entry) THEN Use(MappedPa(walk.entry, call.ipa))
              ELSE PageWanted(m, call, Interrupted(m, call), call.ipa, walk))

HashOffset == 8

\* The configuration is a whole page, which is zero outside its fields (B5.4.5).
\* @type: ($machine, $call) => $outcome;
RealmConfig(m, call) ==
    LET \* @type: $pa => $outcome;
        Fill(pa) == Done(Answered(call), StoredAll(WithContents(m, pa.granule, Empty), pa.granule, CallingRealm(m, call).config))
    IN  OnBuffer(m, call, AddrFailures(m, call, PageSize), Fill)

HostCallSize == 256

\* The Host sees the block, and none of the Realm's registers.
\* B5.3.4, A4.3.9
\* @type: ($machine, $call) => $outcome;
HostCall(m, call) ==
    LET pending == [NothingPending EXCEPT !.name = "HOST_CALL", !.block = call.ipa]
        \* @type: $pa => $outcome;
        Show(pa) ==
            Exit(m, call, [Interrupted(m, call) EXCEPT !.pending = pending],
                 [NoResults EXCEPT !.exit = "HOST_CALL",
                                   !.shown = TLCEval([n \in {0} \union Platform.hostCallWords |->
                                                Public(Load(m, pa.granule, pa.offset + 8 * n).value)])])
    IN  OnBuffer(m, call, AddrFailures(m, call, HostCallSize), Show)

\* B5.3.2
\* @type: ($machine, $call) => $outcome;
TokenInit(m, call) ==
    Done(Answered(call), WithRec(m, call.rec.granule, [RecOf(m, call) EXCEPT !.token = TRUE]))

\* The offsets of the words that have any of these bytes.
\* @type: (Int, Int) => Set(Int);
WordsOver(offset, size) == IF size = 0 THEN {} ELSE {8 * n : n \in (offset \div 8)..((offset + size - 1) \div 8)}

(* B5.3.1. Any of the `size` bytes at offset `number` may be written, any piece  *)
(* may be the last, and any call may fail. Tokens.tla judges the contents.       *)
\* @type: ($machine, $call) => $outcome;
TokenContinue(m, call) ==
    LET rec == RecOf(m, call)
        end == call.number + call.size
        \* A negative size stands for one just below 2^64.
        wraps == call.size < 0 /\ end >= 0
        ofRange == Then(Rsi(call.number \notin 0..(PageSize - 1), "offset_bound"),
                        Rsi(wraps, "size_overflow")
                        \union Rsi(~wraps /\ (call.size < 0 \/ end > PageSize), "size_bound"))
        last == call.latitude = "last"
        touched == WordsOver(call.number, call.size)
        failed == AddrFailures(m, call, PageSize) \union ofRange \union Fails(~rec.token, "token_state", "RSI_ERROR_STATE", 0)
        \* @type: $pa => $outcome;
        Write(pa) ==
            IF call.latitude = "interrupted" THEN Stopped(m, call, "IRQ")
            ELSE Done([Answered(call) EXCEPT !.status = IF last THEN "SUCCESS" ELSE "RSI_INCOMPLETE"],
                      WithRec(StoredAll(m, pa.granule, PutAll(Empty, touched, Unspecified)), call.rec.granule,
                              [rec EXCEPT !.token = ~last]))
    IN  IF call.latitude \in {"fails", "gives up"}
        THEN Refused(WithRec(m, call.rec.granule, [rec EXCEPT !.token = call.latitude = "fails"]),
                     Fails(TRUE, "unknown", "RSI_ERROR_UNKNOWN", 0), Resumed)
        ELSE OnBuffer(m, call, failed, Write)

-------------------------------------------------------------------------------

\* @type: ($machine, $call, Str) => Set($failure);
RegionFailures(m, call, topAlign) ==
    Rsi(call.ipa.offset # 0, "base_align") \union Rsi(call.top.offset # 0, topAlign)
    \union Rsi(~Before(call.ipa, call.top), "size_valid")
    \union Rsi(Before(ProtectedEnd(RecOf(m, call).stage2), call.top), "rgn_bound")

\* B5.3.6, A4.3.8
\* @type: ($machine, $call) => $outcome;
IpaStateSet(m, call) ==
    LET request == [next |-> call.ipa, top |-> call.top, ripas |-> call.ripas, consent |-> call.flags = 1] IN
    Otherwise(m, RegionFailures(m, call, "top_align") \union Rsi(call.ripas \notin {"EMPTY", "RAM"}, "ripas_valid"),
              Exit(m, call, [Interrupted(m, call) EXCEPT !.request = request],
                   [NoResults EXCEPT !.exit = "RIPAS_CHANGE", !.base = call.ipa, !.top = call.top,
                                     !.ripas = call.ripas]))

\* Like the Host's range commands, this stays within one table.
\* B5.3.5
\* @type: ($machine, $call) => $outcome;
IpaStateGet(m, call) ==
    LET walk == LeafWalk(m, RecOf(m, call).stage2, call.ipa)
        \* @type: $entry => Bool;
        Differs(entry) == entry.hipas = "TABLE" \/ entry.ripas # walk.entry.ripas
        end == EntryStart(call.ipa, walk.level, FirstWhere(TableIn(m.tables, walk.table), walk.index, Differs))
    IN  Otherwise(m, RegionFailures(m, call, "end_align"),
                  Done([Answered(call) EXCEPT !.top = IF Before(end, call.top) THEN end ELSE call.top,
                                              !.ripas = walk.entry.ripas], m))
=============================================================================

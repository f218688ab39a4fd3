------------------------------- MODULE SmallRmm2 ------------------------------
(* What the searches of RMM 2.0 add to the bounds and prepared states of SmallMachine. *)
EXTENDS SmallMachine, RangeCommands

CONSTANTS
    \* @type: Int;
    PrivateMecs,
    \* What has happened before the prepared state; see Preludes.
    \* @type: Str;
    Prelude

ASSUME Assert(Prelude \in {"none", "activation", "donations"}, "Prelude is none, activation or donations")

SmallPlatform2 == [SmallPlatform EXCEPT !.revision = 2]

SmallOffer == [features |-> <<SmallPlatform.features, "0x0", "0x0", "0x0", "0x0">>, privateMecs |-> PrivateMecs]

\* Scripts are written once, in the calls of 1.0.
\* @type: $call => $call;
AsIn2(call) ==
    LET onePage == [call EXCEPT !.top = EntryStart(call.ipa, PageLevel, Index(call.ipa, PageLevel) + 1), !.level = Blank] IN
    CASE call.name = "GRANULE_DELEGATE" -> [call EXCEPT !.name = "GRANULE_RANGE_DELEGATE", !.ipa = Page(0), !.top = Page(1)]
      [] call.name = "DATA_CREATE" -> [call EXCEPT !.name = "RTT_DATA_MAP_INIT"]
      [] call.name = "DATA_DESTROY" -> [onePage EXCEPT !.name = "RTT_DATA_UNMAP", !.flags = NoAddresses]
      [] call.name = "RTT_MAP_UNPROTECTED" ->
            [onePage EXCEPT !.name = "RTT_UNPROT_MAP", !.flags = OneDescriptor, !.granule = Pa(call.descriptor.granule), !.size = 1,
                            !.descriptor = [NoPa EXCEPT !.offset = call.descriptor.offset]]
      [] OTHER -> call

\* @type: Seq($call) => Seq($call);
ScriptIn2(calls) ==
    LET \* @type: Int => Seq($call);
        After(done) == Sequence(Len(calls) - done, LAMBDA n : AsIn2(calls[done + n]))
    IN  After(0) \o After(16) \o After(32) \o After(48)

\* @type: Seq($call);
Activation == <<Named("RMM_ACTIVATE"), Named("ATTEST_PLAT_TOKEN_REFRESH")>>

\* The first REC is created in the long form, and keeps the last granule of memory, which the Host lends.
\* @type: Seq($call) => Seq($call);
WithDonation(calls) ==
    LET at == Least({Len(calls) + 1} \union {i \in DOMAIN calls : calls[i].name = "REC_CREATE"})
        \* @type: $call => $call;
        OnFirstHandle(call) == [call EXCEPT !.word = Public("h1")]
        donation == [OnGranule("OP_MEM_DONATE", G(Len(GranuleList))) EXCEPT !.size = 1, !.flags = 0, !.buffer = Pa(Buffer), !.number = 1]
    IN  IF at > Len(calls) THEN calls
        ELSE SubSeq(calls, 1, at - 1)
             \o <<OnFirstHandle([calls[at] EXCEPT !.latitude = "lend"]), OnFirstHandle(donation), OnFirstHandle(Named("OP_CONTINUE"))>>
             \o SubSeq(calls, at + 1, Len(calls))

\* Each script is bound by a quantifier, since TLC would work out an argument again at each use.
\* @type: Set(Str) => Set(Seq($call));
ScriptsOf(names) ==
    {IF Prelude = "none" THEN calls ELSE Activation \o IF Prelude = "donations" THEN WithDonation(calls) ELSE calls :
        calls \in {ScriptIn2(each) : each \in {ScriptFor(name) : name \in names}}}

Preludes == ScriptsOf(From)
===============================================================================

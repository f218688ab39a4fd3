----------------------------- MODULE SmallMachine -----------------------------
(* The bounds that the searches of the RMM share: two-entry tables, and the  *)
(* prepared states that searches start from.                                   *)
EXTENDS HonestCalls

CONSTANTS
    \* All of memory, in the order in which scripts use it. The first stays with the Host.
    \* @type: Seq(Int);
    GranuleList,
    \* 2 gives two levels of tables and two protected pages; 1 gives three and four.
    \* @type: Int;
    RootLevel,
    \* @type: Int;
    AuxCount,
    \* @type: Int;
    Vmids,
    \* @type: Int;
    MaxRecs,
    \* Names of prepared states; see Preparation.
    \* @type: Set(Str);
    From,
    \* How many of the granules that a script leaves over it delegates.
    \* @type: Int;
    Spares,
    \* Whether to add misaligned, out-of-range and unsupported arguments.
    \* @type: Bool;
    Malformed,
    \* Whether granules are numbers, which blocks need, and not interchangeable names.
    \* @type: Bool;
    Numbered,
    \* Whether Realms keep measurements.
    \* @type: Bool;
    Measuring

ASSUME RootLevel \in {1, 2} /\ AuxCount \in {0, 1} /\ Spares \in 0..3 /\ Len(GranuleList) >= 1

IpaBits == OffsetBits + (PageLevel - RootLevel) + 1
PageCount == 2 ^ (IpaBits - OffsetBits)

\* @type: $platform;
SmallPlatform ==
    [banks |-> <<[granules |-> Items(GranuleList), pas |-> "ns"]>>, indexBits |-> 1,
     auxCount |-> AuxCount, vmidCount |-> Vmids, maxRecs |-> MaxRecs, minIpaBits |-> IpaBits,
     maxIpaBits |-> IpaBits, lpa2 |-> FALSE, sve |-> FALSE, sveLength |-> 0, pmu |-> FALSE,
     counters |-> 0, breakpoints |-> 1, watchpoints |-> 1, hashes |-> {0}, features |-> "0x1",
     exitOffset |-> 0, numbered |-> Numbered, measuring |-> Measuring, hostCallWords |-> {0}, revision |-> 1]

\* @type: Set(a) => Set(a);
IfMalformed(values) == IF Malformed THEN values ELSE {}

(* One address stands for all that are out of range, but where granules are    *)
(* numbers the last has a twin with high bits. Every granule has its           *)
(* misaligned twin, which keeps the model symmetric.                           *)
SmallPas ==
    {Pa(g) : g \in Items(GranuleList)}
    \union IfMalformed({[Pa(g) EXCEPT !.offset = 8] : g \in Items(GranuleList)}
                       \union {[Pa(NoGranule) EXCEPT !.high = 64]}
                       \union When(Numbered, [Pa(GranuleList[Len(GranuleList)]) EXCEPT !.high = 64]))

\* Every protected page, and the first unprotected one.
SmallIpas ==
    {Page(n) : n \in 0..(PageCount \div 2)}
    \union IfMalformed({[Page(1) EXCEPT !.offset = 8], Page(PageCount)})

\* Readable and writable. The Host may name any granule, whoever owns it.
\* @type: Int => $pa;
Shared(granule) == [Pa(granule) EXCEPT !.offset = 192]

SmallDescriptors ==
    {Shared(g) : g \in Items(GranuleList)}
    \union IfMalformed(UNION {{Pa(g), [Pa(g) EXCEPT !.offset = 1], [Pa(g) EXCEPT !.high = 64]} :
                                 g \in Items(GranuleList)})

SmallLevels == (RootLevel..PageLevel) \union IfMalformed({RootLevel - 1, PageLevel + 1})

\* @type: Int => $realmParams;
Params(vmid) == [NoCall.realmParams EXCEPT !.ipaBits = IpaBits, !.level = RootLevel, !.vmid = vmid]

\* Every table of the last level is a root.
Concatenated(vmid) == [Params(vmid) EXCEPT !.level = PageLevel, !.roots = PageCount \div 2]

SmallRealmParams ==
    {Params(vmid) : vmid \in 0..(Vmids - 1)} \union When("concatenated" \in From, Concatenated(0))
    \union IfMalformed({Params(Vmids), [Params(0) EXCEPT !.hash = 2],
                        [Params(0) EXCEPT !.sve = TRUE], [Params(0) EXCEPT !.roots = 2],
                        [Params(0) EXCEPT !.level = @ + 1]})

SmallRecParams ==
    LET plain == [NoCall.recParams EXCEPT !.index = 0, !.auxCount = AuxCount] IN
    {[plain EXCEPT !.index = index] : index \in 0..(MaxRecs - 1)}
    \union IfMalformed({[plain EXCEPT !.runnable = FALSE], [plain EXCEPT !.auxCount = 1 - AuxCount]})

SmallEntryFlags ==
    {NoCall.entry, [NoCall.entry EXCEPT !.emulated = TRUE]}
    \union IfMalformed({[NoCall.entry EXCEPT !.inject = TRUE], [NoCall.entry EXCEPT !.reject = TRUE],
                        [NoCall.entry EXCEPT !.gicValid = FALSE]})

-------------------------------------------------------------------------------
\* A Realm takes consecutive places in GranuleList: RD, root, lower tables, REC, auxiliary, data.

\* @type: Int => Int;
G(place) == IF place <= Len(GranuleList) THEN GranuleList[place] ELSE NoGranule

Buffer == G(1)
Victim == 2
LowerTables == PageLevel - RootLevel
RecPlace(realm) == realm + 2 + LowerTables
DataPlace(realm) == RecPlace(realm) + 1 + AuxCount
Neighbour == DataPlace(Victim) + 1
VictimRd == G(Victim)
VictimRec == G(RecPlace(Victim))

\* @type: (Bool, Seq($call)) => Seq($call);
Optional(wanted, calls) == IF wanted THEN calls ELSE <<>>

\* @type: (Int, Int) => Seq($call);
Bare(realm, vmid) ==
    <<Delegate(G(realm)), Delegate(G(realm + 1)), CreateRealm(G(realm), G(realm + 1), Params(vmid), Buffer)>>

\* @type: (Int, Int) => Seq($call);
Table(realm, depth) ==
    LET rtt == G(realm + 1 + depth) IN
    Optional(depth <= LowerTables, <<Delegate(rtt), CreateTable(G(realm), rtt, Page(0), RootLevel + depth)>>)

\* @type: (Int, Int) => Seq($call);
WithoutData(realm, vmid) ==
    LET rec == G(RecPlace(realm))
        aux == G(RecPlace(realm) + AuxCount)
    IN  Bare(realm, vmid) \o Table(realm, 1) \o Table(realm, 2) \o <<Delegate(rec)>>
        \o Optional(AuxCount = 1, <<Delegate(aux)>>) \o <<CreateRec(G(realm), rec, aux, 0, Buffer)>>

\* @type: (Int, Int) => Seq($call);
WithData(realm, vmid) ==
    LET data == G(DataPlace(realm))
    IN  WithoutData(realm, vmid) \o <<Delegate(data), CreateData(G(realm), data, Page(0), Buffer)>>

Built == WithData(Victim, 0)

\* @type: Int => Seq($call);
Started(realm) ==
    LET rec == G(RecPlace(realm))
    IN  <<OnRd("REALM_ACTIVATE", G(realm)), Enter(rec, Buffer), WriteSecret(rec, Page(0))>>

\* One that is not runnable. This needs AuxCount = 0 and MaxRecs > 1.
\* @type: (Int, Int) => Seq($call);
SecondRec(rd, rec) ==
    <<Delegate(rec), [CreateRec(rd, rec, rec, 1, Buffer) EXCEPT !.recParams = [@ EXCEPT !.runnable = FALSE]]>>

\* The Host's buffer is mapped at the first unprotected page. This needs RootLevel = 2.
\* @type: Int => Seq($call);
Sharing(table) ==
    LET ipa == Page(PageCount \div 2) IN
    <<Delegate(table), CreateTable(VictimRd, table, ipa, PageLevel),
      [OnEntry("RTT_MAP_UNPROTECTED", VictimRd, ipa, PageLevel) EXCEPT !.descriptor = Shared(Buffer)]>>

\* So that a mix-up of a Realm's own pages shows.
\* @type: (Int, $ipa) => $call;
WriteOtherSecret(rec, ipa) == [WriteSecret(rec, ipa) EXCEPT !.word = [@ EXCEPT !.value = "0x5ec2e8"]]

\* A secret under each of the two protected roots. This needs Numbered, RootLevel = 1 and AuxCount = 0.
UnderTwoRoots ==
    LET rd == G(2)
        rec == G(3)
    IN  Sequence(8, LAMBDA n : Delegate(G(n + 1)))
        \o <<CreateRealm(rd, G(4), Concatenated(0), Buffer), CreateRec(rd, rec, rec, 0, Buffer),
             CreateData(rd, G(8), Page(0), Buffer), CreateData(rd, G(9), Page(2), Buffer), OnRd("REALM_ACTIVATE", rd),
             Enter(rec, Buffer), WriteSecret(rec, Page(0)), WriteOtherSecret(rec, Page(2))>>

\* Each prepared state: its script, and the first place that it leaves unused.
\* @type: Str => { calls: Seq($call), free: Int };
Preparation(name) ==
    LET \* @type: (Seq($call), Int) => { calls: Seq($call), free: Int };
        Prepared(calls, free) == [calls |-> calls, free |-> free]
        extra == G(Neighbour)
        running == Built \o Started(Victim)
        \* @type: Seq($call);
        twoPages == Built \o <<Delegate(extra), CreateData(VictimRd, extra, Page(1), Buffer)>> \o Started(Victim)
        \* @type: Seq($call);
        asking == <<AskRipas(VictimRec, Page(0), Page(2), "RAM", 0)>>
        \* @type: Seq($call);
        waking == Built \o SecondRec(VictimRd, extra) \o Started(Victim)
                  \o <<[ByRealm("CPU_ON", VictimRec) EXCEPT !.number = 1, !.ipa = Page(0)]>>
    IN
    CASE name = "reset" -> Prepared(<<>>, 2)
      [] name = "delegated" -> Prepared(Sequence(8, LAMBDA n : Delegate(G(n + 1))), 10)
      [] name = "bare" -> Prepared(Bare(Victim, 0), Victim + 2)
      [] name = "one-table" -> Prepared(Bare(Victim, 0) \o Table(Victim, 1), Victim + 3)
      [] name = "built" -> Prepared(Built, Neighbour)
      [] name = "running" -> Prepared(running, Neighbour)
      [] name = "unbacked" -> Prepared(Built \o <<InitRipas(VictimRd, Page(1), Page(2))>> \o Started(Victim), Neighbour)
      [] name = "asking" -> Prepared(running \o asking, Neighbour)
      [] name = "reclaimed" -> Prepared(running \o <<DestroyData(VictimRd, Page(0))>> \o asking, Neighbour)
      [] name = "emptied" ->
            Prepared(running \o <<DestroyData(VictimRd, Page(0)),
                                  OnEntry("RTT_DESTROY", VictimRd, Page(0), PageLevel)>>, Neighbour)
      [] name = "retired" ->
            Prepared(running \o <<ByRealm("IRQ", VictimRec), OnRec("REC_DESTROY", VictimRec)>>, Neighbour)
      [] name = "neighbours" -> Prepared(running \o WithoutData(Neighbour, 1), DataPlace(Neighbour))
      [] name = "rivals" ->
            Prepared(running \o WithData(Neighbour, 1) \o Started(Neighbour), DataPlace(Neighbour) + 1)
      [] name = "calling" ->
            Prepared(running \o <<[ByRealm("HOST_CALL", VictimRec) EXCEPT !.ipa = Page(0)]>>, Neighbour)
      [] name = "sharing" -> Prepared(running \o Sharing(extra), Neighbour + 1)
      [] name = "two-pages" -> Prepared(twoPages, Neighbour + 1)
      [] name = "two-secrets" -> Prepared(Append(twoPages, WriteOtherSecret(VictimRec, Page(1))), Neighbour + 1)
      [] name = "concatenated" -> Prepared(UnderTwoRoots, 10)
      [] name = "two-recs" -> Prepared(Built \o SecondRec(VictimRd, extra) \o Started(Victim), Neighbour + 1)
      [] name = "waking" -> Prepared(waking, Neighbour + 1)
      [] name = "both-running" ->
            Prepared(waking \o <<[OnRec("PSCI_COMPLETE", VictimRec) EXCEPT !.target = Pa(extra), !.number = 0],
                                 Enter(VictimRec, Buffer), Enter(extra, Buffer)>>, Neighbour + 1)
      [] name = "waking-rivals" ->
            LET rival == Neighbour + 1 IN
            Prepared(waking \o WithoutData(rival, 1) \o SecondRec(G(rival), G(DataPlace(rival)))
                     \o <<OnRd("REALM_ACTIVATE", G(rival))>>, DataPlace(rival) + 1)
      [] OTHER -> Prepared(<<>>, 0)

ASSUME \A name \in From :
    /\ Assert(Preparation(name).free > 0, "From names an unknown prepared state; see Preparation")
    /\ Assert(Preparation(name).free + Spares - 1 <= Len(GranuleList),
              "The prepared state and its spares need more Granules")

\* @type: Str => Seq($call);
ScriptFor(name) ==
    LET prepared == Preparation(name)
        Spare(n) == Optional(n <= Spares, <<Delegate(G(prepared.free + n - 1))>>)
    IN  prepared.calls \o Spare(1) \o Spare(2) \o Spare(3)

SmallScripts == {ScriptFor(name) : name \in From}
=============================================================================

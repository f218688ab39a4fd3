----------------------------- MODULE SmallMachine -----------------------------
(* The bounds that MCRmm and MCRmmLocks share: tables of two entries, one root *)
(* per Realm, and the prepared states that searches start from.                *)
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
    Malformed

ASSUME RootLevel \in {1, 2} /\ AuxCount \in {0, 1} /\ Spares \in 0..3 /\ Len(GranuleList) >= 1

IpaBits == OffsetBits + (PageLevel - RootLevel) + 1
PageCount == 2 ^ (IpaBits - OffsetBits)

\* @type: $platform;
SmallPlatform ==
    [banks |-> <<[granules |-> Items(GranuleList), pas |-> "ns"]>>, indexBits |-> 1,
     auxCount |-> AuxCount, vmidCount |-> Vmids, maxRecs |-> MaxRecs, minIpaBits |-> IpaBits,
     maxIpaBits |-> IpaBits, lpa2 |-> FALSE, sve |-> FALSE, sveLength |-> 0, pmu |-> FALSE,
     counters |-> 0, breakpoints |-> 1, watchpoints |-> 1, hashes |-> {0}, features |-> "0x1",
     exitOffset |-> 0]

\* @type: Set(a) => Set(a);
IfMalformed(values) == IF Malformed THEN values ELSE {}

(* One address stands for all that are out of range. Every granule has its     *)
(* misaligned twin, which keeps the model symmetric.                           *)
SmallPas ==
    {Pa(g) : g \in Items(GranuleList)}
    \union IfMalformed({[Pa(g) EXCEPT !.offset = 8] : g \in Items(GranuleList)}
                       \union {[Pa(NoGranule) EXCEPT !.high = 64]})

\* Every protected page, and the first unprotected one.
SmallIpas ==
    {Page(n) : n \in 0..(PageCount \div 2)}
    \union IfMalformed({[Page(0) EXCEPT !.offset = 8], Page(PageCount)})

SmallLevels == (RootLevel..PageLevel) \union IfMalformed({RootLevel - 1, PageLevel + 1})

\* @type: Int => $realmParams;
Params(vmid) == [NoCall.realmParams EXCEPT !.ipaBits = IpaBits, !.level = RootLevel, !.vmid = vmid]

SmallRealmParams ==
    {Params(vmid) : vmid \in 0..(Vmids - 1)}
    \union IfMalformed({Params(Vmids), [Params(0) EXCEPT !.hash = 2],
                        [Params(0) EXCEPT !.sve = TRUE], [Params(0) EXCEPT !.roots = 2]})

SmallRecParams ==
    LET plain == [NoCall.recParams EXCEPT !.index = 0, !.auxCount = AuxCount] IN
    {[plain EXCEPT !.index = index] : index \in 0..(MaxRecs - 1)}
    \union IfMalformed({[plain EXCEPT !.runnable = FALSE], [plain EXCEPT !.auxCount = 1 - AuxCount]})

SmallEntryFlags ==
    {NoCall.entry}
    \union IfMalformed({[NoCall.entry EXCEPT !.emulated = TRUE], [NoCall.entry EXCEPT !.reject = TRUE],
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

\* @type: Seq($call);
Built ==
    LET data == G(DataPlace(Victim))
    IN  WithoutData(Victim, 0) \o <<Delegate(data), CreateData(VictimRd, data, Page(0), Buffer)>>

\* @type: Seq($call);
Started == <<OnRd("REALM_ACTIVATE", VictimRd), Enter(VictimRec, Buffer), WriteSecret(VictimRec, Page(0))>>

\* Each prepared state: its script, and the first place that it leaves unused.
\* @type: Str => { calls: Seq($call), free: Int };
Preparation(name) ==
    LET \* @type: (Seq($call), Int) => { calls: Seq($call), free: Int };
        Prepared(calls, free) == [calls |-> calls, free |-> free]
        running == Built \o Started
        \* @type: Seq($call);
        asking == <<AskRipas(VictimRec, Page(0), Page(2), "RAM", 0)>>
    IN
    CASE name = "reset" -> Prepared(<<>>, 2)
      [] name = "bare" -> Prepared(Bare(Victim, 0), Victim + 2)
      [] name = "one-table" -> Prepared(Bare(Victim, 0) \o Table(Victim, 1), Victim + 3)
      [] name = "built" -> Prepared(Built, Neighbour)
      [] name = "running" -> Prepared(running, Neighbour)
      [] name = "unbacked" -> Prepared(Built \o <<InitRipas(VictimRd, Page(1), Page(2))>> \o Started, Neighbour)
      [] name = "asking" -> Prepared(running \o asking, Neighbour)
      [] name = "reclaimed" -> Prepared(running \o <<DestroyData(VictimRd, Page(0))>> \o asking, Neighbour)
      [] name = "emptied" ->
            Prepared(running \o <<DestroyData(VictimRd, Page(0)),
                                  OnEntry("RTT_DESTROY", VictimRd, Page(0), PageLevel)>>, Neighbour)
      [] name = "retired" ->
            Prepared(running \o <<OnRec("IRQ", VictimRec), OnRec("REC_DESTROY", VictimRec)>>, Neighbour)
      [] name = "neighbours" -> Prepared(running \o WithoutData(Neighbour, 1), DataPlace(Neighbour))
      [] OTHER -> Prepared(<<>>, 0)

ASSUME \A name \in From :
    /\ Assert(Preparation(name).free > 0, "From names an unknown prepared state; see Preparation")
    /\ Assert(Preparation(name).free + Spares - 1 <= Len(GranuleList),
              "The prepared state and its spares need more Granules")

SmallScripts ==
    {LET prepared == Preparation(name)
         Spare(n) == Optional(n <= Spares, <<Delegate(G(prepared.free + n - 1))>>)
     IN  prepared.calls \o Spare(1) \o Spare(2) \o Spare(3) : name \in From}
=============================================================================

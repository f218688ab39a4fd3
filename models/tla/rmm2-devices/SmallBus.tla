------------------------------- MODULE SmallBus -------------------------------
(* The machine that the searches of devices share: two Realms with two protected pages each, one *)
(* SMMU, an endpoint with functions 0 and 1, and another with function 2.                        *)
EXTENDS DeviceCommands

CONSTANT
    \* The granules that the attacker's calls may name, beside the Host's page.
    \* @type: Set(Int);
    Touched

HostPage == 1
\* A Realm takes five granules: RD, root, table, REC and data.
FirstRealm == 2
SecondRealm == 7
RootPort == 12
Endpoint == 13
FirstVdev == 14
SecondVdev == 15
Spare == 16

\* @type: Int => Int;
RecGranule(rd) == rd + 3

\* @type: Int => Int;
DataGranule(rd) == rd + 4

Ram == 1..Spare
DeviceRam == 20..23
FunctionRanges == (0 :> From(20, 22)) @@ (1 :> From(22, 23)) @@ (2 :> From(23, 24))

TwoEndpoints == [memory |-> {From(20, 24)}, streams |-> <<4>>, tableSize |-> 2, functions |-> FunctionRanges]

\* @type: $platform;
BusPlatform ==
    [banks |-> <<[granules |-> Ram \union DeviceRam, pas |-> "ns"]>>, indexBits |-> 1, auxCount |-> 0, vmidCount |-> 2, maxRecs |-> 2,
     minIpaBits |-> 14, maxIpaBits |-> 14, lpa2 |-> FALSE, sve |-> FALSE, sveLength |-> 0, pmu |-> FALSE, counters |-> 0,
     breakpoints |-> 1, watchpoints |-> 1, hashes |-> {0}, features |-> "0x1", exitOffset |-> 0, numbered |-> TRUE,
     measuring |-> FALSE, hostCallWords |-> {0}, revision |-> 2]

BusOffer == [features |-> <<"0x1", "0x0", "0x0", "0x0", "0x0">>, privateMecs |-> 0]

BusPas == {Pa(g) : g \in Touched \union {HostPage}}

\* Both protected pages, and the first unprotected one.
BusIpas == {Page(0), Page(1), Page(2)}

BusLevels == {2, 3}

\* Readable and writable.
BusDescriptors == {[pa EXCEPT !.offset = 192] : pa \in BusPas}

\* @type: Int => $realmParams;
ParamsWith(vmid) == [NoCall.realmParams EXCEPT !.ipaBits = 14, !.level = 2, !.vmid = vmid]

BusRealmParams == {ParamsWith(0), ParamsWith(1)}

BusRecParams == {[NoCall.recParams EXCEPT !.index = index] : index \in {0, 1}}

BusEntryFlags == {NoCall.entry}

NoHandles == 0
===============================================================================

----------------------------- MODULE RmmRefinement -----------------------------
(* `rmm`, with RmmCore's view of each state beside it. Every step must be one   *)
(* of RmmCore's, or leave that view as it is.                                   *)
EXTENDS MCRmm

VARIABLES
    (* @type: { protection: Int -> Str, state: Int -> Str, owner: Int -> Int, vmid: Int -> Int,
                translations: Set({ vmid: Int, granule: Int }), secret: Int -> Int }; *)
    core,
    \* @type: Bool;
    refines

Memory == Items(GranuleList)

\* The core keeps every safeguard, whichever `rmm` leaves out.
Core == INSTANCE RmmCore WITH
    Granules <- Memory, Vmids <- 0..(Vmids - 1), Without <- {},
    protection <- core.protection, state <- core.state, owner <- core.owner, vmid <- core.vmid,
    translations <- core.translations, secret <- core.secret

\* @type: Set({ granule: Int, by: Int, a }) => (Int -> Int);
OwnersBy(uses) ==
    LET Up(g) == IF \E use \in uses : use.granule = g THEN (CHOOSE use \in uses : use.granule = g).by ELSE Nobody
    IN  TLCEval([g \in Memory |-> Up(Up(Up(Up(Up(g)))))])

\* @type: Int => Str;
Kind(g) == IF StateOf(machine, g) \in {"RTT", "REC", "REC_AUX"} THEN "OBJECT" ELSE StateOf(machine, g)

\* @type: Int => Int;
VmidOf(g) == IF g \in DOMAIN machine.realms THEN machine.realms[g].stage2.vmid ELSE Nobody

CoreView ==
    CHOOSE view \in
        {[protection |-> TLCEval([g \in Memory |-> Gpi(machine, g)]),
          state |-> TLCEval([g \in Memory |-> Kind(g)]),
          owner |-> OwnersBy(uses),
          vmid |-> TLCEval([g \in Memory |-> VmidOf(g)]),
          translations |-> {[vmid |-> VmidOf(OwnersBy(uses)[use.granule]), granule |-> use.granule] :
                               use \in {u \in uses : u.state = "DATA"}}
                           \union {[vmid |-> old.key.vmid, granule |-> old.value.granule] :
                                      old \in {e \in machine.stale : e.value.hipas = "ASSIGNED"}},
          secret |-> TLCEval([g \in Memory |-> Load(machine, g, 0).owner])] : uses \in {Uses}} : TRUE

\* @type: (Str, Int) => Bool;
Silently(action, g) == TRUE

RefinementInit == MCInit /\ core = CoreView /\ refines = Core!Init

RefinementNext ==
    /\ MCNext
    /\ core' = IF machine' = machine THEN core ELSE CoreView'
    /\ refines' = (core' = core \/ Core!Steps(Silently))

RefinementView == Canonical(<<vars, depth, core, refines>>)

\* Whatever a running REC can reach through its tables or the TLB, it can reach in the core.
ReachIsCovered ==
    \A granule \in RunningRecs(machine), ipa \in Pages, access \in {"load", "store"} :
        \A entry \in Translations(machine, machine.recs[granule].stage2, ipa, access) :
            IF entry.hipas = "ASSIGNED" THEN Core!RealmReaches(machine.recs[granule].rd, MappedPa(entry, ipa).granule)
            ELSE Core!OutsideReaches(MappedPa(entry, ipa).granule)

RefinesCore == refines /\ ReachIsCovered
=============================================================================

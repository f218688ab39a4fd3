// A stage-1 permission check's inputs, and what the control registers make of them.

enum Regime = { El10, El20, El2, El3 }

enum Access = { Load, Store, Fetch, GcsLoad, GcsStore }

struct Stage1Query = {
  regime : Regime,
  el0 : bool,
  access : Access,
  // PSTATE.PAN.
  pan : bool,
  // The block or page descriptor. Only a 128-bit one has a high half.
  descriptor : word,
  descriptor_high : word,
  // Bits 63:59 of the table descriptors above it, ORed: NSTable, APTable, UXNTable and PXNTable.
  table : bits(5),
  // Whether stage 2 sends the access to the Non-secure address space.
  stage2_non_secure : bool,
  // These six are the regime's own: SCTLR_EL1 for EL1&0, and so on.
  sctlr : word,
  tcr : word,
  tcr2 : word,
  pir : word,
  pire0 : word,
  por : word,
  por_el0 : word,
  scr : word,
  // EL2 is taken to be enabled.
  hcr : word,
  hcrx : word,
}

struct Controls = {
  state : State,
  has_el0 : bool,
  at_el0 : bool,
  // HCR_EL2.{NV, NV1}: a guest hypervisor's EL2 tables, in use at EL1.
  nested : bool,
  wide : bool,
  indirect : bool,
  overlays : bool,
  el0_overlays : bool,
  updates_access_flag : bool,
  updates_dirty : bool,
}

// SCR_EL3.{NSE, NS} = {1, 0} is reserved, and no lower level runs under it. It counts as Secure.
$[fmt skip]
$[merged]
function state_of(regime : Regime, scr : word) -> State =
  if regime == El3 then Root
  else if scr[0 .. 0] == 0b0 then Secure
  else if scr[62 .. 62] == 0b1 then Realm
  else NonSecure

// D128, POE, E0POE and PIE, in TCR2's places. EL3 has no TCR2, and keeps them in its TCR.
$[fmt skip]
$[merged]
function enables(query : Stage1Query) -> bits(6) = {
  let allowed = query.scr[43 .. 43] == 0b1 & (not(query.regime == El10) | query.hcrx[14 .. 14] == 0b1);
  if query.regime == El3 then query.tcr[38 .. 38] @ 0b0 @ query.tcr[36 .. 36] @ 0b0 @ query.tcr[35 .. 35] @ 0b0
  else if not(allowed) then 0b000000
  else if query.regime == El2 then query.tcr2[5 .. 0] & 0b001010
  else query.tcr2[5 .. 0]
}

$[merged]
function has_el0(regime : Regime) -> bool = regime == El10 | regime == El20

// HD and HA.
$[merged]
function updates(regime : Regime, tcr : word) -> bits(2) = if has_el0(regime) then tcr[40 .. 39] else tcr[22 .. 21]

$[merged]
function both(first : bool, second : bool) -> bool = first & second

function controls_of(query : Stage1Query) -> Controls = {
  let on = enables(query);
  let nested = both(query.regime == El10, query.hcr[43 .. 42] == 0b11);
  struct {
    state = state_of(query.regime, query.scr),
    has_el0 = has_el0(query.regime),
    at_el0 = both(query.el0, has_el0(query.regime)),
    nested = nested,
    wide = on[5 .. 5] == 0b1,
    indirect = (on[5 .. 5] | on[1 .. 1]) == 0b1,
    overlays = on[3 .. 3] == 0b1,
    el0_overlays = both(on[2 .. 2] == 0b1, not(nested)),
    updates_access_flag = updates(query.regime, query.tcr)[0 .. 0] == 0b1,
    updates_dirty = updates(query.regime, query.tcr) == 0b11,
  }
}

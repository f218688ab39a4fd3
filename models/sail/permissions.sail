// Stage-1 permissions: direct or indirect (PIE) base rights, then overlays (POE).

// What a descriptor gives to each side, before they bear on each other.
struct Grant = {
  privileged : rights,
  el0 : rights,
  // Taken from both sides because EL0 could write what the privileged side trusts.
  conflict : rights,
  // Whether PAN, if it is on, takes the page for EL0's.
  is_el0_page : bool,
  // These two are for the side that accesses.
  wxn : bool,
  takes_overlay : bool,
}

enum Verdict = { Permitted, TranslationFault, AccessFlagFault, OverlayFault, BaseFault, DirtyFault }

struct Stage1Result = {
  verdict : Verdict,
  state : State,
  pas : Pas,
  indirect : bool,
  pi_index : bits(4),
  po_index : bits(4),
  privileged : rights,
  el0 : rights,
  // The accessing side's rights as decoded, what each rule then takes, and what is left.
  decoded : rights,
  lost_to_conflict : rights,
  lost_to_pan : rights,
  lost_to_space : rights,
  lost_to_wxn : rights,
  base : rights,
  overlay_is_live : bool,
  overlay : rights,
}

// Code and return addresses are not taken from a less trusted address space.
$[fmt skip]
$[merged]
function forbidden_by_space(query : Stage1Query, state : State, pas : Pas) -> rights =
  if pas == own_space(state) then NOTHING
  else if state == Secure & query.scr[9 .. 9] == 0b0 then GCS
  else EXECUTE | GCS

$[merged]
function pan_sees(hardware : Hardware, el0_encoding : bits(4)) -> bool =
  if hardware.pan_on_reserved then el0_encoding != 0b0000 else base_rights(el0_encoding) != NOTHING

$[merged]
function choose(condition : bool, yes : bits(4), no : bits(4)) -> bits(4) = if condition then yes else no

function indirect_grant(hardware : Hardware, query : Stage1Query, controls : Controls, index : bits(4)) -> Grant = {
  let privileged = nibble(query.pir, index);
  let el0 = choose(both(controls.has_el0, not(controls.nested)), nibble(query.pire0, index), 0b0000);
  let own = choose(controls.at_el0, el0, privileged);
  let conflict = both(has(base_rights(privileged), EXECUTE | GCS), has(base_rights(el0), WRITE | GCS));
  struct {
    privileged = base_rights(privileged),
    el0 = base_rights(el0),
    conflict = only_if(conflict, READ | WRITE | EXECUTE | GCS),
    is_el0_page = pan_sees(hardware, el0),
    wxn = has_wxn(own),
    takes_overlay = takes_overlay(own),
  }
}

// AP[2], AP[1], UXN and PXN, with the tables' restrictions, which overlays switch off.
$[merged]
function direct_bits(query : Stage1Query, controls : Controls) -> bits(4) = {
  let leaf = query.descriptor;
  let table : bits(4) = if controls.overlays | controls.el0_overlays then 0x0 else query.table[3 .. 0];
  let dirtiable = controls.updates_dirty & leaf[51 .. 51] == 0b1;
  let read_only = (if dirtiable then 0b0 else leaf[7 .. 7]) | table[3 .. 3];
  let upper_xn = leaf[54 .. 54] | table[1 .. 1];
  if controls.has_el0 & not(controls.nested)
  then read_only @ (leaf[6 .. 6] & not_vec(table[2 .. 2])) @ upper_xn @ (leaf[53 .. 53] | table[0 .. 0])
  else read_only @ 0b00 @ upper_xn
}

function direct_grant(hardware : Hardware, query : Stage1Query, controls : Controls, pas : Pas) -> Grant = {
  let fields = direct_bits(query, controls);
  let data = READ | only_if(fields[3 .. 3] == 0b0, WRITE);
  let privileged = data | only_if(fields[0 .. 0] == 0b0, EXECUTE);
  let el0 = only_if(controls.has_el0, only_if(fields[2 .. 2] == 0b1, data) | only_if(fields[1 .. 1] == 0b0, EXECUTE));
  let conflict = only_if(both(has(el0, WRITE), not(controls.at_el0)), EXECUTE);
  let own = without(choose(controls.at_el0, el0, privileged), conflict);
  let overlooked = only_if(hardware.epan_heeds_space, forbidden_by_space(query, controls.state, pas));
  let epan = only_if(query.sctlr[57 .. 57] == 0b1, without(EXECUTE, overlooked));
  struct {
    privileged = privileged,
    el0 = el0,
    conflict = conflict,
    is_el0_page = both(has(el0, READ | epan), not(controls.nested)),
    wxn = both(query.sctlr[19 .. 19] == 0b1, (own & (WRITE | EXECUTE)) == (WRITE | EXECUTE)),
    takes_overlay = true,
  }
}

// Under PIE, bit 7 is nDirty.
$[merged]
function writes_clean_page(query : Stage1Query, controls : Controls) -> bool =
    (query.access == Store | query.access == GcsStore)
  & controls.indirect
  & (query.descriptor[7 .. 7] == 0b1)
  & not(controls.updates_dirty)

// If both refuse, the fault is the overlay's. GCS accesses ignore overlays.
$[fmt skip]
function verdict_of(query : Stage1Query, controls : Controls, base : rights, live : bool, overlay : rights) -> Verdict = {
  let needed = right_needed(query.access);
  if query.descriptor[0 .. 0] == 0b0 then TranslationFault
  else if both(query.descriptor[10 .. 10] == 0b0, not(controls.updates_access_flag)) then AccessFlagFault
  else if both(live, not(has(overlay | GCS, needed))) then OverlayFault
  else if not(has(base, needed)) then BaseFault
  else if writes_clean_page(query, controls) then DirtyFault
  else Permitted
}

function stage1(hardware : Hardware, query : Stage1Query) -> Stage1Result = {
  let controls = controls_of(query);
  let pas = output_space(hardware, query, controls);
  let base_index = pi_index(controls.wide, query.descriptor, query.descriptor_high);
  let overlay_index = po_index(controls.wide, query.descriptor, query.descriptor_high);
  let grant = if controls.indirect
              then indirect_grant(hardware, query, controls, base_index)
              else direct_grant(hardware, query, controls, pas);
  let decoded = if controls.at_el0 then grant.el0 else grant.privileged;
  let lost_to_pan = only_if(both(both(query.pan, grant.is_el0_page), not(controls.at_el0)), READ | WRITE);
  let lost_to_space = forbidden_by_space(query, controls.state, pas);

  let live = both(grant.takes_overlay, if controls.at_el0 then controls.el0_overlays else controls.overlays);
  let offered = only_if(
    live,
    overlay_rights(nibble(if controls.at_el0 then query.por_el0 else query.por, overlay_index)),
  );

  // Under WXN an overlay chooses between writing and executing. Without one, writing wins.
  let executes = has(offered, EXECUTE);
  let overlay = without(offered, only_if(both(grant.wxn, executes), WRITE));
  let lost_to_wxn = only_if(both(grant.wxn, not(executes)), EXECUTE);

  let base = without(decoded, grant.conflict | lost_to_pan | lost_to_space | lost_to_wxn);
  struct {
    verdict = verdict_of(query, controls, base, live, overlay),
    state = controls.state,
    pas = final_space(query, pas),
    indirect = controls.indirect,
    pi_index = base_index,
    po_index = overlay_index,
    privileged = grant.privileged,
    el0 = grant.el0,
    decoded = decoded,
    lost_to_conflict = decoded & grant.conflict,
    lost_to_pan = decoded & lost_to_pan,
    lost_to_space = decoded & lost_to_space,
    lost_to_wxn = (decoded & lost_to_wxn) | without(offered, overlay),
    base = base,
    overlay_is_live = live,
    overlay = overlay,
  }
}

// What NanoZone's Figure 9 does, bit for bit. The PIM is its table of function pointers, on GCS pages.

$include "../models/sail/pointer_macros.sail"

// A valid, accessed and dirty page that is EL0's GCS and that the kernel neither runs nor has as its own GCS.
function is_pim_page(page : Stage1Query) -> bool = {
  let controls = controls_of(page);
    uses_pie(page)
  & controls.at_el0
  & (controls.state == NonSecure)
  & not(controls.nested)
  & (own_encoding(page) == 0b1001)
  & not(has(base_rights(own_encoding({ page with el0 = false })), EXECUTE | GCS))
  & (page.descriptor[10 .. 10] @ page.descriptor[7 .. 7] @ page.descriptor[0 .. 0] == 0b101)
}

/// The figure's word 0xD91FC101 is STLUR x1, [x8, #-4], and so faults on every page of the PIM.
/// Twin: 0xD91F0C01 faults there too.
function figure9_word_is_no_gcs_store(hardware : Hardware, page : Stage1Query, twin : bool) -> Claim = {
  let store = decode_store(if twin then 0xd91f_0c01 else 0xd91f_c101);
  let is_stlur =   (store.kind == Stlur)
                 & (store.data == 0b00001)
                 & (store.base == 0b01000)
                 & (store.offset == 0xffff_ffff_ffff_fffc);
  claim(is_pim_page(page), (twin | is_stlur) & not(permits(hardware, page, access_of(store.kind))))
}

/// Of the three stores, exactly 0xD91F0C01 (GCSSTR) and 0xD91F1C01 (GCSSTTR) put x1 at [x0] in the PIM.
/// Twin: only GCSSTR does, which is all that the paper's scan removes.
function figure9_corrected_word(hardware : Hardware, page : Stage1Query, instruction : bits(32), twin : bool) -> Claim = {
  let store = decode_store(instruction);
  let fills_slot =   (store.data == 0b00001)
                   & (store.base == 0b00000)
                   & is_zero(store.offset)
                   & permits(hardware, page, access_of(store.kind));
  claim(
    is_pim_page(page) & not(store.kind == OtherInstruction),
    fills_slot == (instruction == 0xd91f_0c01 | (instruction == 0xd91f_1c01 & not(twin))),
  )
}

// The PIM and the function lie at user addresses, and PIM[0] points at a slot that is within bounds.
function is_honest(pim : Pim, free : word, function_address : word) -> bool =
    fits(pim.base | free | function_address, 0x2f)
  & ((pim.base | free)[2 .. 0] == 0b000)
  & is_lower(pim.base, free)
  & not(backup_ptr(pim, free, function_address, true).aborts)

function index_fits(pim : Pim) -> bool = is_lower(pim.size, 0x0000_0000_0000_8001)

/// As printed, backup_ptr publishes the next free slot in place of the function, so the honest call aborts.
/// Twin: also once it keeps the function's address.
function figure9_loses_the_function(pim : Pim, free : word, function_address : word, twin : bool) -> Claim = {
  let backup = backup_ptr(pim, free, function_address, twin);
  let check = check_call(pim, backup.published, backup.saved);
  claim(
    is_honest(pim, free, function_address) & index_fits(pim) & function_address != backup.next_free,
    check.slot == backup.slot & (twin | check.target == backup.next_free) & not(check.passes),
  )
}

/// Repaired, and with at most 32,768 slots, an honest call finds its own slot and reaches its function.
/// Twin: with any number of slots.
function figure9_repaired_call_passes(pim : Pim, free : word, function_address : word, twin : bool) -> Claim = {
  let backup = backup_ptr(pim, free, function_address, true);
  let check = check_call(pim, backup.published, backup.saved);
  claim(
    is_honest(pim, free, function_address) & (twin | index_fits(pim)),
    check.slot == backup.slot & check.passes & check.target == function_address & backup.published[55 .. 55] == 0b0,
  )
}

/// Whatever PIM[0] holds, backup_ptr aborts or its slot starts within PIM_SIZE words of the base.
/// Twin: within PIM_SIZE bytes.
function figure9_backup_stays_inside(pim : Pim, free : word, x1 : word, repaired : bool, twin : bool) -> Claim = {
  let backup = backup_ptr(pim, free, x1, repaired);
  claim(
    fits(pim.size, 0x3d) & not(backup.aborts),
    is_lower(backup.slot - pim.base, if twin then pim.size else shl(pim.size, 0x03)),
  )
}

/// Whatever pointer an attacker supplies, check_call passes only a target that is a word of the PIM.
/// Twin: and that word is never PIM[0], which is no function.
function figure9_check_stays_inside(pim : Pim, pointer : word, golden : word, twin : bool) -> Claim = {
  let check = check_call(pim, pointer, golden);
  let offset = check.slot - pim.base;
  claim(
    fits(pim.size, 0x3d) & check.passes,
       check.target
    == golden
    &  is_lower(offset, shl(pim.size, 0x03))
    &  offset[2 .. 0]
    == 0b000
    &  not(twin & is_zero(offset)),
  )
}

// The granule protection check. Memory is an input: a query holds what the walk's two reads give,
// and the result says how many were made, and where.

struct GpcQuery = {
  gpccr : word,
  gptbr : word,
  gpcbw : word,
  pa : bits(56),
  level0 : word,
  level0_aborts : bool,
  level1 : word,
  level1_aborts : bool,
}

// The rule that decides, in the order in which they are tried.
enum Rule = {
  ChecksOff,
  BadProtectedSize,
  BadGranuleSize,
  BadLevel0Size,
  BadAttributes,
  BadWindow,
  SpaceDisabled,
  AboveProtected,
  InWindow,
  BaseTooHigh,
  ReadAborts,
  BadType,
  BadBlock,
  BadTable,
  TableTooHigh,
  BadContiguous,
  ReservedGpi,
  ReservedNeighbour,
  ByGpi,
}

enum GpcFault = { NoGpcFault, AddressSizeFault, WalkFault, ProtectionFault, ExternalAbort }

enum Descriptor = { NoDescriptor, Block, Table, Contiguous, Granules }

struct GpcResult = {
  rule : Rule,
  fault : GpcFault,
  level : bits(1),
  reads : bits(2),
  level0_address : word,
  level1_address : word,
  // The last descriptor that was recognised, its GPI, and the aligned range that it speaks for.
  descriptor : Descriptor,
  gpi : gpi,
  range_bits : width,
}

$[merged]
function has_reserved_neighbour(hardware : Hardware, gpccr : Gpccr, descriptor : Descriptor, level1 : word) -> bool =
  hardware.checks_every_gpi & descriptor == Granules & not(every_gpi_is_valid(hardware, gpccr, level1))

$[merged]
function window_is_broken(gpccr : Gpccr, gpcbw : word) -> bool = gpccr[GPCBW] == 0b1 & not(window_is_valid(gpcbw))

$[merged]
function is_bypassed(gpccr : Gpccr, gpcbw : word, pa : word) -> bool = gpccr[GPCBW] == 0b1 & in_window(gpcbw, pa)

// Each of these four gives the first rule that applies, and ByGpi if the walk goes on.
$[fmt skip]
function rule_of_registers(hardware : Hardware, gpccr : Gpccr, query : GpcQuery, pas : Pas) -> Rule =
  if gpccr[GPC] == 0b0 then ChecksOff
  else if not(size_is_valid(hardware, gpccr)) then BadProtectedSize
  else if granule_bits(gpccr) == 0x00 then BadGranuleSize
  else if level0_bits(gpccr) == 0x00 then BadLevel0Size
  else if not(attributes_are_valid(gpccr)) then BadAttributes
  else if window_is_broken(gpccr, query.gpcbw) then BadWindow
  else if space_is_disabled(gpccr, pas) then SpaceDisabled
  else if not(fits(0x00 @ query.pa, protected_bits(gpccr))) then AboveProtected
  else if is_bypassed(gpccr, query.gpcbw, 0x00 @ query.pa) then InWindow
  else if not(fits(level0_base(hardware, query.gptbr), protected_bits(gpccr))) then BaseTooHigh
  else ByGpi

$[fmt skip]
function rule_of_level0(gpccr : Gpccr, query : GpcQuery) -> Rule =
  if query.level0_aborts then ReadAborts
  else if is_block(query.level0) then (if block_is_well_formed(query.level0) then ByGpi else BadBlock)
  else if not(is_table(query.level0)) then BadType
  else if not(table_is_well_formed(gpccr, query.level0)) then BadTable
  else if not(fits(query.level0, protected_bits(gpccr))) then TableTooHigh
  else ByGpi

$[fmt skip]
function rule_of_level1(query : GpcQuery) -> Rule =
  if query.level1_aborts then ReadAborts
  else if is_contiguous(query.level1) & contiguous_bits(query.level1) == 0x00 then BadContiguous
  else ByGpi

$[fmt skip]
function rule_of_gpi(hardware : Hardware, gpccr : Gpccr, query : GpcQuery, descriptor : Descriptor, gpi : gpi) -> Rule =
  if not(gpi_is_valid(hardware, gpccr, gpi)) then ReservedGpi
  else if has_reserved_neighbour(hardware, gpccr, descriptor, query.level1) then ReservedNeighbour
  else ByGpi

$[fmt skip]
function last_descriptor(query : GpcQuery, reads_level0 : bool, reads_level1 : bool) -> Descriptor =
  if not(reads_level0) | query.level0_aborts then NoDescriptor
  else if reads_level1 & not(query.level1_aborts) then (if is_contiguous(query.level1) then Contiguous else Granules)
  else if is_block(query.level0) then Block
  else if is_table(query.level0) then Table
  else NoDescriptor

function gpi_in(descriptor : Descriptor, gpccr : Gpccr, query : GpcQuery) -> gpi =
  match descriptor {
    Block => query.level0[7 .. 4],
    Contiguous => query.level1[7 .. 4],
    Granules => nibble(query.level1, granule_index(gpccr, 0x00 @ query.pa)),
    _ => 0x0,
  }

function range_of(descriptor : Descriptor, gpccr : Gpccr, query : GpcQuery) -> width =
  match descriptor {
    Block => level0_bits(gpccr),
    Contiguous => contiguous_bits(query.level1),
    Granules => granule_bits(gpccr),
    _ => 0x00,
  }

function fault_of(rule : Rule, gpccr : Gpccr, gpi : gpi, state : State, pas : Pas) -> GpcFault =
  match rule {
    ChecksOff => NoGpcFault,
    InWindow => NoGpcFault,
    SpaceDisabled => ProtectionFault,
    AboveProtected => if pas == PasNonSecure | gpccr[APPSAA] == 0b1 then NoGpcFault else ProtectionFault,
    ByGpi => if gpi_permits(gpi, state, pas) then NoGpcFault else ProtectionFault,
    BaseTooHigh => AddressSizeFault,
    TableTooHigh => AddressSizeFault,
    ReadAborts => ExternalAbort,
    _ => WalkFault,
  }

function gpc(hardware : Hardware, query : GpcQuery, state : State, pas : Pas) -> GpcResult = {
  let gpccr = Mk_Gpccr(implemented_gpccr(hardware, query.gpccr));
  let after_registers = rule_of_registers(hardware, gpccr, query, pas);
  let reads_level0 = after_registers == ByGpi;
  let after_level0 = if reads_level0 then rule_of_level0(gpccr, query) else after_registers;
  let reads_level1 = after_level0 == ByGpi & is_table(query.level0);
  let after_level1 = if reads_level1 then rule_of_level1(query) else after_level0;

  let descriptor = last_descriptor(query, reads_level0, reads_level1);
  let gpi = gpi_in(descriptor, gpccr, query);
  let rule = if after_level1 == ByGpi then rule_of_gpi(hardware, gpccr, query, descriptor, gpi) else after_level1;

  let pa = 0x00 @ query.pa;
  let unread : word = 0x0000_0000_0000_0000;
  struct {
    rule = rule,
    fault = fault_of(rule, gpccr, gpi, state, pas),
    level = if reads_level1 then 0b1 else 0b0,
    reads = if reads_level1 then 0b10 else if reads_level0 then 0b01 else 0b00,
    level0_address = if reads_level0 then level0_address(gpccr, level0_base(hardware, query.gptbr), pa) else unread,
    level1_address = if reads_level1 then level1_address(gpccr, query.level0, pa) else unread,
    descriptor = descriptor,
    gpi = gpi,
    range_bits = range_of(descriptor, gpccr, query),
  }
}

// The syndrome's status code. It means nothing without a fault.
function gpcsc(fault : GpcFault, level : bits(1)) -> bits(6) = {
  let kind : bits(5) = match fault {
    WalkFault => 0b00010,
    ProtectionFault => 0b00110,
    ExternalAbort => 0b01010,
    _ => 0b00000,
  };
  kind @ level
}

// Otherwise the fault is an ordinary abort with status 0x28, and shows no level.
function is_gpc_exception(fault : GpcFault, state : State, scr : word) -> bool =
  match fault {
    NoGpcFault => false,
    ProtectionFault => scr[48 .. 48] == 0b1 & not(state == Root),
    _ => true,
  }

//! Lists every feasible path of one Sail function, each with an input and what isla computes for it.
//!
//!     isla-paths IR FUNCTION [MERGED]... < inputs
//!
//! An input is a line with one number for each leaf of the arguments, as `NAME=HEX`, where an enum
//! is its member's position. The first line is a typical input. Any others are what an earlier run
//! gave, and a path keeps its earlier input if that still takes it. Otherwise its input keeps to the
//! typical one bit by bit, in the order given, wherever the path allows. That leaves Z3 no choice,
//! so every version of it gives the same answer.
//!
//! The branches of a MERGED function become one expression, and make no paths of their own.

mod nearest;

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::sync::Mutex;
use std::{env, fs, io, process};

use isla_lib::bitvector::b64::B64;
use isla_lib::config::{ISAConfig, Tool};
use isla_lib::executor::{start_single, symbolic, LocalFrame, TaskState};
use isla_lib::init::initialize_architecture;
use isla_lib::ir::linearize::linearize;
use isla_lib::ir::{AssertionMode, Def, Name, Symtab, RETURN};
use isla_lib::smt::{checkpoint, Config, Context, Solver};
use isla_lib::{ir_parser, lexer, zencode};

use nearest::{grant_all, grant_most, leaves, values, Leaf};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// isla expects an instruction set. A pure function needs none of it.
fn no_instruction_set() -> ISAConfig<B64> {
    let tool = || Tool { executable: Default::default(), options: vec![] };
    ISAConfig {
        pc: RETURN,
        ifetch_read_kind: RETURN,
        read_exclusives: vec![],
        write_exclusives: vec![],
        event_sets: HashMap::new(),
        assembler: tool(),
        objdump: tool(),
        linker: tool(),
        barriers: HashMap::new(),
        page_table_base: 0,
        page_size: 0,
        s2_page_table_base: 0,
        s2_page_size: 0,
        thread_base: 0,
        thread_top: 0,
        thread_stride: 0,
        symbolic_addr_base: 0,
        symbolic_addr_stride: 0,
        default_registers: HashMap::new(),
        reset_registers: HashMap::new(),
        register_renames: HashMap::new(),
        ignored_registers: HashSet::new(),
        probes: HashSet::new(),
    }
}

fn function_named(symbols: &Symtab, name: &str) -> Outcome<Name> {
    Ok(symbols.get(&zencode::encode(name)).ok_or(format!("the model has no function {name}"))?)
}

fn merge_branches(model: &mut [Def<Name, B64>], symbols: &mut Symtab, function: Name) {
    let mut result = None;
    for definition in model {
        match definition {
            Def::Val(name, _, returned) if *name == function => result = Some(returned.clone()),
            Def::Fn(name, _, body) if *name == function => {
                let result = result.as_ref().expect("a function is declared before it is defined");
                *body = linearize(body.clone(), result, symbols);
            }
            _ => (),
        }
    }
}

/// The leaves, each with its number in one line of input.
fn assignment<'a>(line: &str, inputs: &'a [Leaf]) -> Outcome<Vec<(&'a Leaf, u64)>> {
    let mut pairs = vec![];
    for pair in line.split_whitespace() {
        let (name, number) = pair.split_once('=').ok_or(format!("{pair} is not NAME=HEX"))?;
        let leaf = inputs.iter().find(|leaf| leaf.name == name);
        pairs.push((
            leaf.ok_or(format!("no argument has a {name}"))?,
            u64::from_str_radix(number, 16)?,
        ));
    }
    if pairs.len() != inputs.len() {
        return Err(format!("an input must give all {} leaves", inputs.len()).into());
    }
    Ok(pairs)
}

fn explore() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [file, entry, merged @ ..] = arguments.as_slice() else {
        return Err("usage: isla-paths IR FUNCTION [MERGED]...".into());
    };
    let text = fs::read_to_string(file)?;
    let parsed = ir_parser::IrParser::new()
        .parse(lexer::Lexer::new(&text))
        .map_err(|error| format!("{file}: {error}"))?;
    let mut symbols = Symtab::new();
    let mut model = symbols.intern_defs(&parsed);
    for name in merged {
        let function = function_named(&symbols, name)?;
        merge_branches(&mut model, &mut symbols, function);
    }
    let entry = function_named(&symbols, entry)?;
    let machine = initialize_architecture(
        &mut model,
        symbols,
        &no_instruction_set(),
        AssertionMode::Pessimistic,
    );
    let shared = &machine.shared_state;
    let (parameters, returned, body) = &shared.functions[&entry];

    let context = Context::new(Config::new());
    let mut solver = Solver::<B64>::new(&context);
    let (mut arguments, mut inputs) = (vec![], vec![]);
    for (name, kind) in parameters {
        let value = symbolic(kind, shared, &mut solver)?;
        let name = zencode::decode(shared.symtab.to_str(*name));
        inputs.extend(leaves(name, kind, &value, shared, &mut solver)?);
        arguments.push(value);
    }
    let (mut typical, mut earlier) = (None, vec![]);
    for line in io::stdin().lines() {
        let pairs = assignment(&line?, &inputs)?;
        match typical {
            None => typical = Some(pairs.iter().flat_map(|(leaf, n)| leaf.has_bits(*n)).collect()),
            Some(_) => earlier.push(pairs.iter().map(|(leaf, n)| leaf.is(*n)).collect::<Vec<_>>()),
        }
    }
    let typical: Vec<_> = typical.ok_or("no typical input was given")?;

    let state = TaskState::new();
    let task = LocalFrame::new(entry, parameters, Some(&arguments), body)
        .add_lets(&machine.lets)
        .task_with_checkpoint(0, &state, checkpoint(&mut solver));
    let paths = Mutex::new(vec![]);
    let returned = returned.clone();
    start_single(task, shared, &paths, &move |_, _, ending, shared, mut solver, paths| {
        let number = paths.lock().unwrap().len();
        let describe = || -> Outcome<String> {
            let (result, _) = ending.map_err(|(error, calls)| {
                let callers: Vec<_> = calls.iter().map(|(f, _)| shared.symtab.to_str(*f)).collect();
                format!("a path failed under {callers:?}: {error:?}")
            })?;
            let outputs = leaves("result".into(), &returned, &result, shared, &mut solver)?;
            if !earlier.get(number).map_or(Ok(false), |input| grant_all(&mut solver, input))? {
                grant_most(&mut solver, &typical)?;
            }
            values(&mut solver, inputs.iter().chain(&outputs))
        };
        paths.lock().unwrap().push(describe().map_err(|error| error.to_string()));
    });
    for path in paths.into_inner()? {
        println!("{}", path?);
    }
    Ok(())
}

fn main() {
    if let Err(error) = explore() {
        eprintln!("isla-paths: {error}");
        process::exit(1);
    }
}

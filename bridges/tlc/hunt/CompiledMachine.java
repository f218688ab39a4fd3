import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tla2sany.semantic.AssumeNode;
import tla2sany.semantic.ModuleNode;

/** A model whose steps are found by closures. */
final class CompiledMachine implements Machine {
    private static final Datum.Mapping UNLABELLED = Datum.Mapping.sequence();

    final Expressions compiler;
    private final Scope.Frame frame = new Scope.Frame();
    private final Code.Action init;
    private final Code.Action next;
    private final Map<String, Code> invariants = new HashMap<>();
    private final Selection selection;

    CompiledMachine(ModuleNode root, Map<String, String> replacements, Brief brief, Selection selection) {
        this.selection = selection;
        Symbols symbols = new Symbols(root, replacements);
        compiler = new Expressions(symbols);
        Actions actions = new Actions(compiler, selection::each);
        init = actions.action(symbols.definition(brief.init).getBody(), new Scope(frame).primed(true));
        next = actions.action(symbols.definition(brief.next).getBody(), new Scope(frame));
        brief.everyInvariant().forEach(name -> invariants.put(name, compiler.call(symbols.definition(name))));
    }

    /** One that the closures cannot evaluate is taken on trust. */
    boolean meets(ModuleNode root) {
        for (AssumeNode assumption : root.getAssumptions()) {
            Scope scope = new Scope(new Scope.Frame());
            Code code = compiler.value(assumption.getAssume(), scope);
            try {
                if (!code.run(new Object[scope.frame.size]).truth()) {
                    return false;
                }
            } catch (Datum.NoValue asserted) {
                return false;
            } catch (Datum.Unsupported beyond) {
                continue;
            }
        }
        return true;
    }

    @Override
    public List<String> variables() {
        return compiler.symbols.variables.stream().map(variable -> variable.getName().toString()).collect(Collectors.toList());
    }

    @Override
    public List<Move> initial() {
        List<Move> moves = new ArrayList<>();
        selection.whole();
        solve(init, null, state -> moves.add(new Move(state.clone(), UNLABELLED, null)));
        return moves;
    }

    @Override
    public List<Move> movesFrom(Datum[] state, Selection selection) {
        List<Move> moves = new ArrayList<>();
        solve(next, state, after -> {
            selection.hadStep = true;
            boolean changes = selection.differ(state, after);
            if (changes || selection.isThorough) {
                Datum.Mapping label = compiler.announced == null ? UNLABELLED : compiler.announced.value().mapping();
                Move move = new Move(after.clone(), label, selection.kind);
                selection.note(label);
                if (changes && selection.allows(move)) {
                    selection.remember(move);
                    moves.add(move);
                }
            }
        });
        return moves;
    }

    private void solve(Code.Action formula, Datum[] state, Consumer<Datum[]> found) {
        compiler.state = state;
        compiler.announced = null;
        Datum[] after = compiler.next = new Datum[compiler.symbols.variables.size()];
        selection.hadStep = selection.hadError = false;
        try {
            formula.run(new Object[frame.size], () -> {
                Operator.calls++;
                if (Arrays.asList(after).contains(null)) {
                    throw new Datum.NoValue("a step leaves a variable open");
                }
                found.accept(after);
            });
        } catch (Datum.NoValue error) {
            selection.hadError = true;
        }
    }

    @Override
    public boolean holds(String invariant, Datum[] state) {
        compiler.state = state;
        return invariants.get(invariant).run(null).truth();
    }

    @Override
    public int branchesTaken() {
        return compiler.branches.taken;
    }

    @Override
    public void shed() {
        compiler.operators.values().forEach(Operator::shed);
    }
}

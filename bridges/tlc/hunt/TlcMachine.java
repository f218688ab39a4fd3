import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.value.impl.Value;
import util.UniqueString;

/** A model whose steps are found by TLC's evaluator, for one that the closures cannot run. */
final class TlcMachine implements Machine {
    /** TLC makes no calls that we could count. */
    private static final int CALLS_PER_STEP = 100;

    private final Model model;
    private final List<String> variables;

    TlcMachine(ITool tool) {
        model = new Model(tool);
        variables = Arrays.stream(Dialect.rootModule(tool).getVariableDecls()).map(v -> v.getName().toString()).collect(Collectors.toList());
    }

    @Override
    public List<String> variables() {
        return variables;
    }

    @Override
    public List<Move> initial() {
        return model.initialSteps().stream().map(this::move).collect(Collectors.toList());
    }

    @Override
    public List<Move> movesFrom(Datum[] state, Selection selection) {
        List<Move> moves = new ArrayList<>();
        selection.hadStep = selection.hadError = false;
        try {
            for (Model.Step step : model.stepsFrom(toTlc(state))) {
                Move move = move(step);
                Operator.calls += CALLS_PER_STEP;
                selection.hadStep = true;
                selection.note(move.label);
                if (selection.allows(move) && selection.differ(state, move.state)) {
                    moves.add(move);
                }
            }
        } catch (RuntimeException error) {
            selection.hadError = true;
        }
        return moves;
    }

    @Override
    public boolean holds(String invariant, Datum[] state) {
        try {
            return Data.from(model.apply(invariant, new Value[0], toTlc(state))).truth();
        } catch (RuntimeException error) {
            throw new Datum.NoValue(error.getMessage());
        }
    }

    @Override
    public int branchesTaken() {
        return 0;
    }

    private Move move(Model.Step step) {
        Datum[] state = variables.stream().map(name -> Data.from((Value) step.state.lookup(UniqueString.uniqueStringOf(name)))).toArray(Datum[]::new);
        return new Move(state, step.label == null ? Datum.Mapping.sequence() : Data.from(step.label).mapping(), null);
    }

    private TLCState toTlc(Datum[] state) {
        TLCState result = TLCState.Empty.createEmpty();
        for (int i = 0; i < state.length; i++) {
            result = result.bind(UniqueString.uniqueStringOf(variables.get(i)), Data.toTlc(state[i]));
        }
        return result;
    }
}

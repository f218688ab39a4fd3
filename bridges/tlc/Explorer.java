import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import tla2sany.semantic.OpDeclNode;
import tlc2.tool.TLCState;
import tlc2.util.FP64;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.Value;

/**
 * The states that a person has visited. A state may have thousands of steps, so they are listed by
 * their labels alone, and only the one taken is sent whole. No VIEW merges these states.
 */
final class Explorer {
    private final Model model;
    private final List<TLCState> visited = new ArrayList<>();
    private int listed = -1;
    private List<Model.Step> listing;

    Explorer(Model model) {
        this.model = model;
    }

    TLCState state(int number) {
        return visited.get(number);
    }

    String starts() {
        StringJoiner json = new StringJoiner(",", "[", "]");
        model.initialSteps().forEach(step -> json.add(visit(step)));
        return json.toString();
    }

    /** A state that another stepper has visited. */
    String adopt(RecordValue variables) {
        TLCState state = TLCState.Empty.createEmpty();
        for (int i = 0; i < variables.names.length; i++) {
            state = state.bind(variables.names[i], variables.values[i]);
        }
        return visit(new Model.Step(null, state));
    }

    /** For each step, whether it changes the state, and its label. */
    String moves(int from) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Model.Step step : stepsFrom(from)) {
            String label = step.label == null ? "{}" : Itf.encode(step.label);
            json.add("[" + differ(state(from), step.state) + "," + label + "]");
        }
        return json.toString();
    }

    String take(int from, int index) {
        return visit(stepsFrom(from).get(index));
    }

    private List<Model.Step> stepsFrom(int from) {
        if (listed != from) {
            listing = model.stepsFrom(state(from));
            listed = from;
        }
        return listing;
    }

    private String visit(Model.Step step) {
        // This also puts the values in normal form, in which equal ones are written alike.
        step.state.fingerPrint();
        step.state.deepNormalize();
        visited.add(step.state);
        return "[" + (visited.size() - 1) + "," + step.json() + "]";
    }

    private static boolean differ(TLCState before, TLCState after) {
        for (OpDeclNode variable : before.getVars()) {
            Value old = (Value) before.lookup(variable.getName());
            Value now = (Value) after.lookup(variable.getName());
            if (old != now && old.fingerPrint(FP64.New()) != now.fingerPrint(FP64.New())) {
                return true;
            }
        }
        return false;
    }
}

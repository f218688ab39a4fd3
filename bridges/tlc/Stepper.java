import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.tool.impl.FastTool;
import tlc2.util.FP64;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;

/**
 * Evaluates a model on request, one line of JSON each way. A request is an array:
 *
 * <pre>
 * ["eval", operator, arguments]   the operator's value
 * ["hold", operator, arguments]   a handle to it
 * ["apply", operator, arguments]  a record, with a handle in place of its field `next`, or an
 *                                 array of handles if that field is a set
 * ["keep", handles]               forgets every other value
 * ["initial"], ["steps", state]   labelled steps, each with the number of the state that it reaches
 * ["in", state, operator]         the value of an operator in a state
 * ["lint"]                        the constructs that are unsound on some TLC
 * ["safeguards"]                  the names that the model gives to On
 * ["sites", operator...]          where a fault can be seeded in them
 * ["tree"]                        the model as it was parsed
 * </pre>
 *
 * These are for exploring, and number their states apart from those above:
 *
 * <pre>
 * ["starts"], ["take", state, index]       steps, as above
 * ["adopt", variables]                     the same, for the state with these values
 * ["moves", state]                         the labels of the steps that `take` counts
 * ["at", state, operator]                  the value of an operator in a state
 * ["state", state]                         its variables
 * ["guards", state, next, action]          what keeps an action from being enabled
 * ["seek", state, operator, steps, states] starts a search, which each ["advance"] takes further
 * </pre>
 *
 * Equal values share a handle, so that a caller can remember answers by it.
 */
public final class Stepper {
    private final ITool tool;
    private final Model model;
    private final Map<Integer, Value> values = new HashMap<>();
    private final Map<Long, Integer> handles = new HashMap<>();
    private final Map<Integer, TLCState> states = new HashMap<>();
    private final Map<Long, Integer> stateNumbers = new HashMap<>();
    private final Explorer explorer;
    private Seeker seeker;
    private int nextHandle;

    private Stepper(String module) {
        FP64.Init();
        tool = new FastTool(module, module, new util.SimpleFilenameToStream());
        Symmetry.loaded = () -> tool;
        model = new Model(tool);
        explorer = new Explorer(model);
    }

    public static void main(String[] arguments) throws IOException {
        PrintStream replies = System.out;
        System.setOut(System.err);
        util.ToolIO.out = System.err;
        Stepper stepper = new Stepper(arguments[0]);
        replies.println("{\"value\":\"ready\"}");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            try {
                Value request = new ItfReader(line, stepper.values::get).read();
                replies.println("{\"value\":" + stepper.answer(((TupleValue) request).elems) + "}");
            } catch (RuntimeException error) {
                replies.println("{\"error\":" + Itf.quote(String.valueOf(error.getMessage())) + "}");
            }
        }
        System.exit(0);
    }

    private String answer(Value[] request) {
        switch (text(request[0])) {
            case "eval":
                return Itf.encode(evaluate(request));
            case "hold":
                return String.valueOf(hold(evaluate(request)));
            case "apply":
                RecordValue record = (RecordValue) evaluate(request).toRcd();
                Map<String, String> fields = new TreeMap<>();
                for (int i = 0; i < record.names.length; i++) {
                    String name = record.names[i].toString();
                    Value value = record.values[i];
                    fields.put(name, name.equals("next") ? holdAll(value) : Itf.encode(value));
                }
                return Itf.object(fields);
            case "keep":
                List<Value> kept = List.of(((TupleValue) request[1]).elems);
                values.keySet().removeIf(handle -> !kept.contains(IntValue.gen(handle)));
                handles.values().retainAll(values.keySet());
                return "true";
            case "initial":
                return numbered(model.initialSteps());
            case "steps":
                return numbered(model.stepsFrom(states.get(((IntValue) request[1]).val)));
            case "in":
                TLCState state = states.get(((IntValue) request[1]).val);
                return Itf.encode(model.apply(text(request[2]), new Value[0], state));
            case "lint":
                return Lint.findings(Dialect.rootModule(tool));
            case "safeguards":
                return Safeguards.findings(Dialect.rootModule(tool));
            case "sites":
                return Sites.json(Dialect.rootModule(tool), Arrays.stream(request).skip(1).map(Stepper::text).collect(Collectors.toList()));
            case "tree":
                return Tree.json(Dialect.rootModule(tool));
            case "starts":
                return explorer.starts();
            case "adopt":
                return explorer.adopt((RecordValue) request[1]);
            case "moves":
                return explorer.moves(number(request[1]));
            case "take":
                return explorer.take(number(request[1]), number(request[2]));
            case "at":
                return Itf.encode(model.apply(text(request[2]), new Value[0], visited(request)));
            case "state":
                return Itf.encode(visited(request));
            case "guards":
                return Guards.falseOnes(tool, visited(request), text(request[2]), text(request[3]));
            case "seek":
                seeker = new Seeker(model, visited(request), text(request[2]), number(request[3]), number(request[4]));
                return "true";
            case "advance":
                return seeker.advance();
            default:
                throw new IllegalArgumentException("unknown request " + request[0]);
        }
    }

    private Value evaluate(Value[] request) {
        return model.apply(text(request[1]), ((TupleValue) request[2]).elems, TLCState.Empty);
    }

    private String holdAll(Value value) {
        return Itf.isSet(value)
                ? Itf.elements(value).stream().map(this::hold).collect(Collectors.toList()).toString()
                : String.valueOf(hold(value));
    }

    private int hold(Value value) {
        long fingerprint = value.fingerPrint(FP64.New());
        Integer known = handles.get(fingerprint);
        if (known != null && values.get(known).equals(value)) {
            return known;
        }
        handles.put(fingerprint, nextHandle);
        values.put(nextHandle, value);
        return nextHandle++;
    }

    private String numbered(List<Model.Step> steps) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Model.Step step : steps) {
            int number = stateNumbers.computeIfAbsent(step.state.fingerPrint(), unseen -> stateNumbers.size());
            states.putIfAbsent(number, step.state);
            json.add("[" + number + "," + step.json() + "]");
        }
        return json.toString();
    }

    private TLCState visited(Value[] request) {
        return explorer.state(number(request[1]));
    }

    private static int number(Value integer) {
        return ((IntValue) integer).val;
    }

    private static String text(Value string) {
        return ((StringValue) string).val.toString();
    }
}

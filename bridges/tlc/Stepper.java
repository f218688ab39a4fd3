import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.tool.impl.FastTool;
import tlc2.util.FP64;
import tlc2.value.impl.RecordValue;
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
 * ["compile", replacements]       from now on, closures answer those four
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
    private final Map<Integer, TLCState> states = new HashMap<>();
    private final Map<Long, Integer> stateNumbers = new HashMap<>();
    private final Explorer explorer;
    private Seeker seeker;
    private final TlcEvaluator plain;
    private Evaluator<?> evaluator;

    private Stepper(String module) {
        FP64.Init();
        tool = new FastTool(module, module, new util.SimpleFilenameToStream());
        Symmetry.loaded = () -> tool;
        model = new Model(tool);
        explorer = new Explorer(model);
        evaluator = plain = new TlcEvaluator(model);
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
                replies.println("{\"value\":" + stepper.answer(((List<?>) Json.read(line)).toArray()) + "}");
            } catch (RuntimeException error) {
                replies.println("{\"error\":" + Itf.quote(String.valueOf(error.getMessage())) + "}");
            }
        }
        System.exit(0);
    }

    private String answer(Object[] request) {
        switch (text(request[0])) {
            case "eval":
            case "hold":
            case "apply":
                return evaluator.answer(text(request[0]), text(request[1]), (List<?>) request[2]);
            case "keep":
                evaluator.keepOnly((List<?>) request[1]);
                return "true";
            case "compile":
                Map<String, String> replacements = new HashMap<>();
                ((Map<?, ?>) request[1]).forEach((name, by) -> replacements.put(text(name), text(by)));
                evaluator = new CompiledEvaluator(model, Dialect.rootModule(tool), replacements);
                return "true";
            case "initial":
                return numbered(model.initialSteps());
            case "steps":
                return numbered(model.stepsFrom(states.get(number(request[1]))));
            case "in":
                TLCState state = states.get(number(request[1]));
                return Itf.encode(model.apply(text(request[2]), new Value[0], state));
            case "lint":
                return Lint.findings(Dialect.rootModule(tool));
            case "safeguards":
                return Safeguards.findings(Dialect.rootModule(tool));
            case "sites":
                return Sites.json(Dialect.rootModule(tool), List.of(request).stream().skip(1).map(Stepper::text).collect(Collectors.toList()));
            case "tree":
                return Tree.json(Dialect.rootModule(tool));
            case "starts":
                return explorer.starts();
            case "adopt":
                return explorer.adopt((RecordValue) plain.read(request[1]));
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

    private String numbered(List<Model.Step> steps) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Model.Step step : steps) {
            int number = stateNumbers.computeIfAbsent(step.state.fingerPrint(), unseen -> stateNumbers.size());
            states.putIfAbsent(number, step.state);
            json.add("[" + number + "," + step.json() + "]");
        }
        return json.toString();
    }

    private TLCState visited(Object[] request) {
        return explorer.state(number(request[1]));
    }

    private static int number(Object integer) {
        return (Integer) integer;
    }

    private static String text(Object string) {
        return (String) string;
    }
}

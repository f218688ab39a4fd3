import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import tlc2.TLC;
import tlc2.TLCGlobals;
import tlc2.output.EC;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.tool.TLCStateInfo;
import tlc2.value.impl.Value;

/**
 * Runs TLC with the given arguments, unchanged, and then prints one line of JSON: which actions
 * fired, what Lint, Omissions and Safeguards find, and any counterexample with its labels.
 * The property realmcheck.evidence lists operators to evaluate in the counterexample's last state.
 */
public final class Checker {
    private Checker() {}

    public static void main(String[] arguments) throws IOException {
        Parent.exitWhenGone();
        NoListener.install();
        // TLC's own threads would keep the process alive, with nothing more to say.
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        List<TLCState> printed = new ArrayList<>();
        Dialect.listen(objects -> {
            if (objects.length > 0 && objects[0] instanceof TLCStateInfo) {
                // A temporal counterexample ends by stuttering, or by naming an earlier state again.
                TLCState state = ((TLCStateInfo) objects[0]).state;
                int number = objects.length > 1 && objects[1] instanceof Integer ? (Integer) objects[1] : 0;
                if (state != null && (number <= 0 || number > printed.size())) {
                    printed.add(state);
                }
            }
        });
        TLC tlc = new TLC();
        if (!tlc.handleParameters(arguments)) {
            System.exit(2);
        }
        tlc.setResolver(new util.SimpleFilenameToStream());
        Extent.reportRegularly();
        int code = tlc.process();
        Map<String, String> report = new LinkedHashMap<>();
        report.put("code", String.valueOf(code));
        report.put("reached", Itf.strings(Toolkit.reached()));
        if (TLCGlobals.simulator != null) {
            report.put("simulated", Extent.json());
        }
        ITool tool = Extent.tool();
        if (tool != null) {
            report.put("safeguards", Safeguards.findings(Dialect.rootModule(tool)));
            report.put("unsound", Lint.findings(Dialect.rootModule(tool)));
            report.put("omissions", Omissions.findings(tool));
            Model model = new Model(tool);
            // TLC gives such a state as text only.
            boolean isInitial = code == EC.TLC_INVARIANT_VIOLATED_INITIAL || code == EC.TLC_PROPERTY_VIOLATED_INITIAL;
            if (isInitial && printed.isEmpty()) {
                printed.add(model.badInitialState());
            }
            if (!printed.isEmpty()) {
                describe(model, printed, report);
            }
        }
        System.out.println("\nrealmcheck:" + Itf.object(report));
        System.exit(0);
    }

    /** Walks the model again: under a VIEW, TLC's states may be renamings of true successors. */
    private static void describe(Model model, List<TLCState> printed, Map<String, String> report) {
        StringJoiner trace = new StringJoiner(",", "[", "]");
        TLCState current = null;
        for (TLCState wanted : printed) {
            long fingerprint = wanted.fingerPrint();
            List<Model.Step> steps;
            try {
                steps = current == null ? model.initialSteps() : model.stepsFrom(current);
            } catch (RuntimeException evaluationError) {
                return; // TLC stopped at the same error, and has reported it.
            }
            Model.Step step = steps.stream().filter(s -> s.state.fingerPrint() == fingerprint).findFirst().get();
            trace.add(step.json());
            current = step.state;
        }
        report.put("trace", trace.toString());
        Map<String, String> evidence = new LinkedHashMap<>();
        for (String operator : System.getProperty("realmcheck.evidence", "").split(",")) {
            if (!operator.isEmpty()) {
                evidence.put(operator, Itf.encode(model.apply(operator, new Value[0], current)));
            }
        }
        report.put("evidence", Itf.object(evidence));
    }
}

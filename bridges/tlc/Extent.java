import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.Map;
import tlc2.TLCGlobals;
import tlc2.tool.AbstractChecker;
import tlc2.tool.ITool;
import tlc2.tool.Simulator;

/** How far the search has got. TLC itself says so once a minute, which a run that is cut short may never see. */
final class Extent {
    private static final long MILLISECONDS_BETWEEN_REPORTS = 500;

    private Extent() {}

    static void reportRegularly() {
        Thread reporter = new Thread(() -> {
            try {
                while (true) {
                    Thread.sleep(MILLISECONDS_BETWEEN_REPORTS);
                    report();
                }
            } catch (InterruptedException ended) {
                // Nothing more is wanted.
            }
        });
        reporter.setDaemon(true);
        reporter.start();
    }

    private static void report() {
        try {
            System.out.println("realmcheck-extent:" + json());
        } catch (RuntimeException notYet) {
            // TLC is still starting its workers.
        }
    }

    static String json() {
        Map<String, String> counts = new LinkedHashMap<>();
        AbstractChecker checker = TLCGlobals.mainChecker;
        if (checker != null) {
            counts.put("states", String.valueOf(checker.getDistinctStatesGenerated()));
            counts.put("queued", String.valueOf(checker.getStateQueueSize()));
            counts.put("depth", String.valueOf(checker.getProgress() - 1));
        } else if (TLCGlobals.simulator != null) {
            counts.put("states", ofSimulator("numOfGenStates").toString());
            counts.put("walks", ofSimulator("numOfGenTraces").toString());
        }
        return Itf.object(counts);
    }

    /** The loaded model, or null if TLC did not get that far. */
    static ITool tool() {
        if (TLCGlobals.mainChecker != null) {
            return TLCGlobals.mainChecker.tool;
        }
        return TLCGlobals.simulator == null ? null : (ITool) ofSimulator("tool");
    }

    private static Object ofSimulator(String name) {
        try {
            Field field = Simulator.class.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(TLCGlobals.simulator);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("this TLC's simulator has no " + name, error);
        }
    }
}

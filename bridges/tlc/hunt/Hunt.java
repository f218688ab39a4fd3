import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tla2sany.semantic.ModuleNode;
import tlc2.tool.ITool;

/** One seeded search of a model under each of its sets of bounds. The time decides only where it stops. */
final class Hunt {
    private static final long REPORT_EVERY = 500;
    /** How long a failure of the bookkeeping is followed, in the hope of one that somebody can observe. */
    private static final long CALLS_FOR_A_SUSPECT = 400_000_000;

    private final Brief brief;
    private final List<Ground> grounds = new ArrayList<>();
    private final List<Branches> branches = new ArrayList<>();
    private final Set<String> reached = new HashSet<>();
    private final SplittableRandom random;
    private final List<Integer> refused = new ArrayList<>();
    private final Heap heap = new Heap();
    private Ground current;
    private boolean isExhausted;

    Hunt(ITool tool, Brief brief, Set<String> counters) {
        this.brief = brief;
        random = new SplittableRandom(brief.seed);
        ModuleNode root = Dialect.rootModule(tool);
        Set<Datum> actions = brief.actions.stream().map(Datum.Word::of).collect(Collectors.toSet());
        for (int index = 0; index < (brief.isCompiled ? brief.grounds.size() : 1); index++) {
            Selection selection = new Selection(actions, random, reached);
            CompiledMachine compiled = brief.isCompiled ? new CompiledMachine(root, brief.grounds.get(index), brief, selection) : null;
            if (compiled != null && !compiled.meets(root)) {
                refused.add(index);
                continue;
            }
            if (compiled != null) {
                branches.add(compiled.compiler.branches);
            }
            Machine machine = compiled != null ? compiled : new TlcMachine(tool);
            grounds.add(new Ground(index, machine, selection, random, brief, counters, heap));
        }
    }

    /** The members of its report, as JSON. */
    Map<String, String> run(Consumer<String> progress) {
        Trail find = null;
        try {
            search(progress);
        } catch (Ground.Found found) {
            find = found.trail;
        }
        Map<String, String> report = extent();
        if (find == null && (current = grounds.stream().filter(g -> !g.suspects.isEmpty()).findFirst().orElse(null)) != null) {
            find = current.suspects.stream().min((a, b) -> a.length - b.length).get();
        }
        if (find != null) {
            report.put("broken", Itf.quote(find.broken));
            progress.accept(Itf.object(report));
            find = Shrinker.shrunk(current, find);
        } else if ((current = grounds.stream().filter(g -> g.faulty != null).findFirst().orElse(null)) != null) {
            find = current.faulty;
        }
        if (find != null) {
            report.put("ground", String.valueOf(current.index));
            report.put("trail", json(find));
        }
        report.put("refused", refused.toString());
        report.put("exhausted", String.valueOf(isExhausted));
        report.put("reached", Itf.strings(new TreeSet<>(reached)));
        report.put("branches", Branches.json(branches));
        return report;
    }

    /** Earlier grounds have more of the work, and so has one in which the bookkeeping has failed. */
    private void search(Consumer<String> progress) {
        long started = System.currentTimeMillis();
        List<Tactics> searches = new ArrayList<>();
        for (Ground ground : grounds) {
            (current = ground).prepare();
            searches.add(new Tactics(ground));
        }
        List<Tactics.Tactic> tactics = searches.stream().flatMap(search -> search.all.stream()).collect(Collectors.toList());
        long patience = CALLS_FOR_A_SUSPECT;
        for (long now = started, told = now; now - started < brief.milliseconds && patience > 0; now = System.currentTimeMillis()) {
            Tactics.Tactic turn = null;
            for (Tactics.Tactic tactic : tactics) {
                turn = (turn == null || tactic.spent < turn.spent) && tactic.share() > 0 ? tactic : turn;
            }
            if (isExhausted = turn == null) {
                return;
            }
            long before = Operator.calls;
            int share = turn.share();
            current = turn.ground;
            turn.use();
            long work = Operator.calls - before + 1;
            turn.spent += work * (2 + current.index) * (current.suspects.isEmpty() ? 4 : 1) / share + 1;
            patience -= current.suspects.isEmpty() ? 0 : work;
            if (Heap.isShort()) {
                makeRoom(searches);
            }
            if (now - told > REPORT_EVERY) {
                progress.accept(Itf.object(extent()));
                told = now;
            }
        }
    }

    /** Remembered results go first, since they can be had again. */
    private void makeRoom(List<Tactics> searches) {
        grounds.forEach(ground -> ground.machine.shed());
        if (Heap.isFullerThan(45)) {
            searches.forEach(Tactics::shed);
            if (Heap.isFullerThan(80)) {
                throw new OutOfMemoryError("it would spend its time collecting garbage");
            }
        }
    }

    private Map<String, String> extent() {
        Map<String, String> counts = new LinkedHashMap<>();
        counts.put("states", String.valueOf(grounds.stream().mapToLong(ground -> ground.states).sum()));
        counts.put("depth", String.valueOf(grounds.stream().mapToInt(ground -> ground.deepest).max().orElse(0)));
        return counts;
    }

    private String json(Trail trail) {
        StringJoiner steps = new StringJoiner(",", "[", "]");
        for (Machine.Move move : trail.movesSince(null)) {
            Map<String, String> state = new LinkedHashMap<>();
            for (int i = 0; i < move.state.length; i++) {
                state.put(current.machine.variables().get(i), Itf.encode(Data.toTlc(move.state[i])));
            }
            String label = move.label.keys.length == 0 ? "{}" : Itf.encode(Data.toTlc(move.label));
            steps.add("{\"step\":" + label + ",\"state\":" + Itf.object(state) + "}");
        }
        return steps.toString();
    }
}

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import tlc2.tool.TLCState;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Value;

/** A breadth-first search for a state in which an operator is TRUE, run a slice at a time. */
final class Seeker {
    private static final long SLICE_NANOSECONDS = 200_000_000L;

    private static final class Way {
        final Way before;
        final Model.Step step;
        final int length;

        Way(Way before, Model.Step step) {
            this.before = before;
            this.step = step;
            this.length = before == null ? 0 : before.length + 1;
        }
    }

    private final Model model;
    private final String goal;
    private final int mostSteps;
    private final int mostStates;
    private final Set<Long> seen = new HashSet<>();
    private final Deque<Way> frontier = new ArrayDeque<>();
    private Way found;

    Seeker(Model model, TLCState from, String goal, int mostSteps, int mostStates) {
        this.model = model;
        this.goal = goal;
        this.mostSteps = mostSteps;
        this.mostStates = mostStates;
        reach(new Way(null, new Model.Step(null, from)));
    }

    /** `cleared` is the length up to which every way has been tried. */
    String advance() {
        long started = System.nanoTime();
        while (status().equals("searching") && System.nanoTime() - started < SLICE_NANOSECONDS) {
            Way way = frontier.removeFirst();
            for (Model.Step step : model.stepsFrom(way.step.state)) {
                reach(new Way(way, step));
            }
        }
        Deque<String> path = new ArrayDeque<>();
        for (Way way = found; way != null && way.before != null; way = way.before) {
            path.addFirst(way.step.json());
        }
        return String.format("{\"status\":\"%s\",\"states\":%s,\"cleared\":%s,\"path\":[%s]}", status(),
                seen.size(), frontier.isEmpty() ? 0 : frontier.getFirst().length, String.join(",", path));
    }

    private String status() {
        if (found != null) {
            return "found";
        }
        if (frontier.isEmpty()) {
            return "exhausted";
        }
        if (frontier.getFirst().length >= mostSteps) {
            return "steps";
        }
        return seen.size() >= mostStates ? "states" : "searching";
    }

    private void reach(Way way) {
        if (found != null || !seen.add(way.step.state.fingerPrint())) {
            return;
        }
        Value reached = model.apply(goal, new Value[0], way.step.state);
        if (!(reached instanceof BoolValue)) {
            throw new IllegalArgumentException("it is neither TRUE nor FALSE, but " + reached);
        }
        if (((BoolValue) reached).val) {
            found = way;
        }
        frontier.addLast(way);
    }
}

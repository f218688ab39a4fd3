import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import tla2sany.semantic.SemanticNode;
import tla2sany.st.Location;

/** Which arms of IF and CASE have been taken. An arm counts anew in each place where its operator is used. */
final class Branches {
    final class Arm {
        private final Location place;
        private boolean isTaken;

        private Arm(Location place) {
            this.place = place;
        }

        void take() {
            if (!isTaken) {
                isTaken = true;
                taken++;
            }
        }
    }

    private final List<Arm> arms = new ArrayList<>();
    int taken;

    /** One that the bounds alone decide is not worth a report. */
    Arm arm(SemanticNode node, boolean isReported) {
        Arm arm = new Arm(node.getLocation());
        if (isReported) {
            arms.add(arm);
        }
        return arm;
    }

    /** For each arm as MODULE:LINE:COLUMN, whether any of these has taken it. */
    static String json(List<Branches> all) {
        Map<String, Boolean> places = new TreeMap<>();
        all.stream().flatMap(branches -> branches.arms.stream()).forEach(arm -> places.merge(
                arm.place.source() + ":" + arm.place.beginLine() + ":" + arm.place.beginColumn(), arm.isTaken, Boolean::logicalOr));
        StringJoiner json = new StringJoiner(",", "{", "}");
        places.forEach((place, isTaken) -> json.add(Itf.quote(place) + ":" + isTaken));
        return json.toString();
    }
}

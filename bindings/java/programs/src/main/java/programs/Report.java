package programs;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** Prints a program's findings, a line of JSON each, for a test to compare. */
final class Report {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Report() {}

    /** What is thrown is a finding too, so that one failure does not hide the next. */
    static void of(String name, Callable<?> finding) {
        Map<String, Object> line = new LinkedHashMap<>();
        line.put("name", name);
        try {
            line.put("value", plain(finding.call()));
        } catch (Exception thrown) {
            StringBuilder causes = new StringBuilder();
            for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
                causes.append(cause).append('\n');
            }
            line.put("thrown", causes);
            thrown.printStackTrace();
        }
        System.out.println("finding " + JSON.valueToTree(line));
    }

    private static Object plain(Object value) {
        if (value instanceof Object[]) {
            return Arrays.stream((Object[]) value).map(Report::plain).toArray();
        }
        if (!(value instanceof INDArray)) {
            return value;
        }
        INDArray array = (INDArray) value;
        double[] elements = array.isEmpty()
                ? new double[0]
                : array.castTo(DataType.DOUBLE).dup('c').data().asDouble();
        return new Object[] {array.dataType().name(), array.shape(), elements};
    }
}

package io.tributary.test.internal;

import io.tributary.test.TributaryTest;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.test.autoconfigure.TestSliceTestContextBootstrapper;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Starts the classes that a {@link TributaryTest} names, or else finds the application. */
public class SliceBootstrapper extends TestSliceTestContextBootstrapper<TributaryTest> {
    @Override
    protected Class<?> @Nullable [] getClasses(Class<?> testClass) {
        TributaryTest slice = TestContextAnnotationUtils.findMergedAnnotation(testClass, TributaryTest.class);
        return slice == null ? null : slice.value();
    }
}

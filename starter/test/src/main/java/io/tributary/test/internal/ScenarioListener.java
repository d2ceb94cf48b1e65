package io.tributary.test.internal;

import io.tributary.test.AutoConfigureScenario;
import io.tributary.test.Scenario;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.support.DependencyInjectionTestExecutionListener;

/** Begins and ends the {@link Scenario} around each test. */
final class ScenarioListener extends AbstractTestExecutionListener {
    @Override
    public void beforeTestMethod(TestContext test) {
        if (applies(test)) {
            test.getApplicationContext().getBean(DefaultScenario.class).begin();
        }
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (!applies(test) || !test.hasApplicationContext()) {
            return;
        }
        try {
            test.getApplicationContext().getBean(DefaultScenario.class).end(test.getTestException());
        } finally {
            // A broker's topics can only be made empty again with a new broker.
            if (TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), EmbeddedKafka.class)) {
                test.markApplicationContextDirty(null);
                test.setAttribute(DependencyInjectionTestExecutionListener.REINJECT_DEPENDENCIES_ATTRIBUTE, true);
            }
        }
    }

    private static boolean applies(TestContext test) {
        return TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), AutoConfigureScenario.class);
    }
}

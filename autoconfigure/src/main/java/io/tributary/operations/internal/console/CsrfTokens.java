package io.tributary.operations.internal.console;

import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Spring Security is optional, so its token is read by its properties. */
final class CsrfTokens {

    private CsrfTokens() {}

    /** The name of the header, a colon and the token; or null if the servlet request has none. */
    static @Nullable String ofRequest() {
        RequestAttributes request = RequestContextHolder.getRequestAttributes();
        Object token = request == null
                ? null
                : request.getAttribute(
                        "org.springframework.security.web.csrf.CsrfToken", RequestAttributes.SCOPE_REQUEST);
        return token == null ? null : asHeader(token);
    }

    static String asHeader(Object token) {
        return property(token, "getHeaderName") + ":" + property(token, "getToken");
    }

    private static String property(Object token, String getter) {
        return String.valueOf(ReflectionUtils.invokeMethod(
                ClassUtils.getInterfaceMethodIfPossible(
                        ClassUtils.getMethod(token.getClass(), getter), token.getClass()),
                token));
    }
}

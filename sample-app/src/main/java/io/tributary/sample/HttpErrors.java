package io.tributary.sample;

import io.tributary.command.CommandNotSentException;
import io.tributary.command.CommandRejectedException;
import io.tributary.command.CommandTimeoutException;
import io.tributary.table.TableNotReadyException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Turns what can go wrong into problem details. */
@RestControllerAdvice
class HttpErrors {

    @ExceptionHandler
    ProblemDetail rejected(CommandRejectedException ex) {
        ProblemDetail problem = ProblemDetail.forStatusAndDetail(
                ex.code().equals("version-conflict")
                        ? HttpStatus.PRECONDITION_FAILED
                        : HttpStatus.UNPROCESSABLE_CONTENT,
                ex.getMessage());
        problem.setProperty("code", ex.code());
        return problem;
    }

    @ExceptionHandler
    ProblemDetail described(ErrorResponseException ex) {
        return ex.getBody();
    }

    @ExceptionHandler
    ProblemDetail timedOut(CommandTimeoutException ex) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.GATEWAY_TIMEOUT, ex.getMessage());
    }

    @ExceptionHandler({CommandNotSentException.class, TableNotReadyException.class})
    ProblemDetail unavailable(RuntimeException ex) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, ex.getMessage());
    }

    @ExceptionHandler
    ProblemDetail unreadable(HttpMessageNotReadableException ex) {
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST, ex.getMostSpecificCause().getMessage());
    }
}

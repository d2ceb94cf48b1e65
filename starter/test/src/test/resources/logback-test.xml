<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%d{HH:mm:ss.SSS} %-5level [%.-40thread] %logger{0}: %.-600msg%n%ex{8}</pattern></encoder>
  </appender>
  <logger name="io.tributary" level="INFO"/>
  <logger name="org.apache.kafka" level="${kafka.log.level:-ERROR}"/>
  <logger name="kafka" level="ERROR"/>
  <logger name="state.change.logger" level="OFF"/>
  <logger name="org.springframework" level="ERROR"/>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>

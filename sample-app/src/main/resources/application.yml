spring:
  application:
    name: order-service
  datasource:
    url: jdbc:h2:mem:taxes;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE;USER=sa
  kafka:
    producer:
      value-serializer: org.apache.kafka.common.serialization.ByteArraySerializer
    consumer:
      auto-offset-reset: earliest
      isolation-level: read-committed
      enable-auto-commit: false
      fetch-max-wait: 50ms
  mvc:
    async:
      request-timeout: 40s # longer than a command's own timeout
server:
  address: 127.0.0.1
management:
  endpoint:
    health:
      show-details: always
    tributaryrecords:
      access: unrestricted # only because this listens on loopback
  endpoints:
    web:
      exposure:
        include: health,metrics,tributary,tributaryconsole,tributaryrecords
logging:
  level:
    kafka: error
    org.apache.kafka: error
    state.change.logger: error
---
spring:
  config:
    activate:
      on-profile: "!client"
tributary:
  create-topics: all
  errors:
    max-outage: 10m
    replay: true
  topics:
    orders:
      kind: rows
  joins:
    with-customer:
      wait-for: 5s
  hooks:
    with-tax:
      config:
        url: ${spring.datasource.url}
---
spring:
  config:
    activate:
      on-profile: client
server:
  port: 8081

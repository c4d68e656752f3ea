# yaml-language-server: $schema=/usr/share/landfall/landfall.schema.json
# After a change: sudo -u landfall landfall check && sudo systemctl reload landfall
catalog:
  warehouse: /var/lib/landfall/warehouse
state-dir: /var/cache/landfall
# http: 127.0.0.1:9464
# alerts: {webhook: "${file:/etc/landfall/webhook}"}   # a secret: root:landfall, mode 640

tables:
  main.landed:
    source: /var/lib/landfall/landing

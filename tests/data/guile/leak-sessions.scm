;; holder: sessions
;; Logging out forgets the user's entry, but not the session.
(use-modules (srfi srfi-9))

(define-record-type <server>
  (make-server routes users sessions)
  server?
  (routes server-routes)
  (users server-users)
  (sessions server-sessions))

(define-record-type <session>
  (make-session id cart)
  session?
  (id session-id)
  (cart session-cart))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (log-in! server id)
  (let ((session (make-session id (make-vector 40 #f)))) ; guilty
    (hashv-set! (server-users server) (modulo id 64) session)
    (hashv-set! (server-sessions server) id session))) ; guilty

(define (log-out! server id)
  (hashv-remove! (server-users server) (modulo id 64)))

(define (main)
  (let ((server (make-server (map list (iota 100000)) (make-hash-table) (make-hash-table))))
    (do ((id 0 (+ id 1))) ((= id 20000))
      (log-in! server id)
      (log-out! server (- id 8))
      (pause id))
    (display (length (server-routes server)))))

(main)
